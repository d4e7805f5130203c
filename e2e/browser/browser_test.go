//go:build real

// Package browser_test opens HTML reports in Chromium, from a file as a user would.
// With SCREENSHOTS naming a folder, it leaves pictures of them there.
package browser_test

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/conform/conform/internal/rig"
)

// patience ends a wait for the browser. It is no measure of speed.
const patience = 2 * time.Minute

func TestMain(m *testing.M) { rig.Main(m) }

func TestBrowser(t *testing.T) {
	RegisterFailHandler(Fail)
	SetDefaultEventuallyTimeout(patience / 4)
	RunSpecs(t, "the HTML report in a browser")
}

// A tab is one open page.
type tab struct {
	ctx context.Context //nolint:containedctx // chromedp knows a tab by its context

	mu       sync.Mutex
	troubles []string
}

// open opens a folder's report.html. The spec fails if the page throws, breaks its
// policy, or asks for anything but itself.
func open(folder *rig.Folder, first ...chromedp.Action[chromedp.Void]) *tab {
	GinkgoHelper()
	chromium, err := exec.LookPath("chromium")
	Expect(err).NotTo(HaveOccurred())
	ctx, expire := context.WithTimeout(context.Background(), patience)
	DeferCleanup(expire)
	ctx, quit := chromedp.NewExecAllocator(ctx, append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(chromium),
		chromedp.DisableGPU, chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-quic", true), chromedp.Flag("hide-scrollbars", true))...)
	DeferCleanup(quit)
	t, page := &tab{}, (&url.URL{Scheme: "file", Path: filepath.Join(folder.Path, "report.html")}).String()
	t.ctx, _ = chromedp.NewContext(ctx, chromedp.WithListener(func(event any) {
		t.mu.Lock()
		defer t.mu.Unlock()
		switch e := event.(type) {
		case *runtime.EventExceptionThrown:
			t.troubles = append(t.troubles, fmt.Sprint(e.ExceptionDetails.Exception))
		case *log.EventEntryAdded:
			t.troubles = append(t.troubles, e.Entry.Text)
		case *network.EventRequestWillBeSent:
			if e.Request.URL != page {
				t.troubles = append(t.troubles, "a request for "+e.Request.URL)
			}
		}
	}))
	DeferCleanup(func() { Expect(t.takeTroubles()).To(BeEmpty()) })
	t.do(slices.Concat([]chromedp.Action[chromedp.Void]{chromedp.EmulateViewport(1400, 1000)}, first, []chromedp.Action[chromedp.Void]{chromedp.Navigate(page)})...)
	return t
}

func (t *tab) takeTroubles() (troubles []string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	troubles, t.troubles = t.troubles, nil
	return troubles
}

func (t *tab) do(actions ...chromedp.Action[chromedp.Void]) {
	GinkgoHelper()
	Expect(chromedp.Do(t.ctx, actions...)).To(Succeed())
}

func (t *tab) click(selector string) {
	GinkgoHelper()
	t.do(chromedp.Click(chromedp.CSS(selector)))
}

func (t *tab) press(keys string) {
	GinkgoHelper()
	t.do(chromedp.KeyEvent(keys))
}

// search presses the slash and types. The slash is one event, as a keyboard sends
// it: KeyEvent would send its character even though the page has taken the key.
func (t *tab) search(words string) {
	GinkgoHelper()
	t.do(command(input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: "keyDown", Key: "/", Text: "/"}), chromedp.KeyEvent(words))
}

// command returns an action that sends one command of the browser's protocol.
func command[P, R any](name cdp.Command[P, R], params P) chromedp.Action[chromedp.Void] {
	return chromedp.Func(func(ctx context.Context, _ *chromedp.Target) error {
		_, err := chromedp.Call(ctx, name, params)
		return err
	})
}

// value returns a poll of an expression in the page.
func value[T any](t *tab, expression string) func() (T, error) {
	return func() (T, error) { return chromedp.Run(t.ctx, chromedp.Evaluate[T](expression)) }
}

// texts returns a poll of the text of each visible element that a selector matches.
func (t *tab) texts(selector string) func() ([]string, error) {
	return value[[]string](t, fmt.Sprintf("[...document.querySelectorAll(%q)].filter(e => e.checkVisibility()).map(e => e.textContent)", selector))
}

func (t *tab) picture(name string) {
	GinkgoHelper()
	if folder := os.Getenv("SCREENSHOTS"); folder != "" {
		image, err := chromedp.Run(t.ctx, chromedp.FullScreenshot(100))
		Expect(err).NotTo(HaveOccurred())
		Expect(os.WriteFile(filepath.Join(folder, name+".png"), image, 0o600)).To(Succeed())
	}
}
