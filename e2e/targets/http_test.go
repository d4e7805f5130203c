//go:build unix

package targets_test

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/zstd"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/conform/conform/internal/rig"
)

func packer(coding string, w io.Writer) io.WriteCloser {
	switch coding {
	case "deflate":
		return zlib.NewWriter(w)
	case "br":
		return brotli.NewWriter(w)
	case "zstd":
		encoder, _ := zstd.NewWriter(w) // only an option can be wrong
		return encoder
	}
	return gzip.NewWriter(w)
}

var _ = Describe("An HTTP server", func() {
	const post = `{http: {method: POST, path: /, body: {}}, expect: {equal: {$.ok: true}}}`

	DescribeTable("may close its connections unannounced, and gets each request once", func(patience time.Duration, flags ...string) {
		var seen log
		url := listen(func(c *net.TCPConn, requests *bufio.Reader) {
			for next(requests) != nil {
				seen.add("")
				fmt.Fprint(c, plainOK)
				_ = c.SetReadDeadline(time.Now().Add(patience))
			}
		})
		passes(run(suite(10, post, post, post), append(flags, "--url", url)...))
		Expect(seen.all()).To(HaveLen(30))
	},
		Entry("right after each answer", time.Duration(0)),
		Entry("just as the next request is due", 25*time.Millisecond, "--rate", "40/s", "--jobs", "1"),
	)

	It("may attend to one connection at a time", func() {
		var busy sync.Mutex
		url := listen(func(c *net.TCPConn, requests *bufio.Reader) {
			busy.Lock()
			defer busy.Unlock()
			for next(requests) != nil {
				fmt.Fprint(c, plainOK)
			}
		})
		passes(run(suite(20, post, getOK), "--url", url))
	})

	It("has its connections reused", func() {
		var connections atomic.Int32
		url := listen(func(c *net.TCPConn, requests *bufio.Reader) {
			for connections.Add(1); next(requests) != nil; {
				fmt.Fprint(c, plainOK)
			}
		})
		passes(run(suite(500, post, getOK), "--url", url))
		Expect(connections.Load()).To(BeNumerically("<", 250))
	})

	DescribeTable("may pack its answers", func(codings ...string) {
		body := []byte(`{"ok":true}`)
		for _, coding := range codings {
			var packed bytes.Buffer
			w := packer(coding, &packed)
			_, _ = w.Write(body)
			Expect(w.Close()).To(Succeed())
			body = packed.Bytes()
		}
		url := serve(func(w http.ResponseWriter, _ *http.Request) {
			w.Header()["Content-Encoding"] = codings
			_, _ = w.Write(body)
			_ = http.NewResponseController(w).Flush() // so the last chunk comes after the coding has ended
		})
		passes(run(suite(30, getOK), "--url", url, "--jobs", "1"))
	}, Entry(nil, "gzip"), Entry(nil, "deflate"), Entry(nil, "br"), Entry(nil, "zstd"), Entry(nil, "deflate", "GZIP"))

	DescribeTable("is understood", func(step, answer string) { passes(run(suite(1, step), "--url", says(answer))) },
		Entry("after interim answers", getOK, "HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 103 Early Hints\r\nLink: </a>\r\n\r\n"+plainOK),
		Entry("in HTTP/1.0", getOK, "HTTP/1.0 200 OK\r\n\r\n"+`{"ok":true}`),
		Entry("with trailers", getOK, "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\nb\r\n"+`{"ok":true}`+"\r\n0\r\nX-Sum: 1\r\n\r\n"),
		Entry("with the length of a huge file after HEAD", `{http: {method: HEAD, path: /}}`, "HTTP/1.1 200 OK\r\nContent-Length: 99999999999\r\nContent-Encoding: gzip\r\n\r\n"),
		Entry("with a coding and no content", get, "HTTP/1.1 200 OK\r\nContent-Encoding: gzip\r\n\r\n"),
	)

	DescribeTable("is warned of content where there must be none, which spoils no later answer", func(method, answer string) {
		url := listen(func(c *net.TCPConn, requests *bufio.Reader) {
			for request := next(requests); request != nil; request = next(requests) {
				fmt.Fprint(c, map[string]string{"/": plainOK, "/none": answer}[request.URL.Path])
			}
		})
		r := run(suite(20, `{http: {method: `+method+`, path: /none}}`, getOK), "--url", url)
		Expect(r.Exit).To(BeZero(), "%v", r)
		Expect(r.Rules()).To(ConsistOf("http/no-content"))
	},
		Entry("after HEAD", "HEAD", plainOK),
		Entry("with 204", "DELETE", "HTTP/1.1 204 No Content\r\nContent-Length: 2\r\n\r\n{}"),
		Entry("with 204, in chunks", "DELETE", "HTTP/1.1 204 No Content\r\nTransfer-Encoding: chunked\r\n\r\n2\r\n{}\r\n0\r\n\r\n"),
	)

	It("may keep an event stream open", func() {
		url := serve(func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Type", "text/event-stream")
			for _, event := range []string{"data: wait\n\n", "data: hello\n\n"} {
				fmt.Fprint(w, event)
				_ = http.NewResponseController(w).Flush()
				time.Sleep(300 * time.Millisecond)
			}
			<-r.Context().Done()
		})
		passes(run(suite(1, `{http: {method: GET, path: /}, expect: {text: hello}}`), "--url", url, "--timeout", "1500ms"))
	})

	It("is not followed where it redirects", func() {
		var seen log
		elsewhere := serve(func(http.ResponseWriter, *http.Request) { seen.add("") })
		url := rig.Serve(http.RedirectHandler(elsewhere, http.StatusTemporaryRedirect))
		passes(run(suite(1, `{http: {method: GET, path: /}, expect: {status: 307}}`), "--url", url))
		Expect(seen.all()).To(BeEmpty())
	})

	// Only lower bounds are asserted, which a slow machine cannot break.
	It("is sent no more than --rate", func() {
		start := time.Now()
		passes(run(suite(11, getOK), "--url", serve(answerOK), "--rate", "25/s"))
		Expect(time.Since(start)).To(BeNumerically(">=", 400*time.Millisecond))
	})

	It("is left alone for as long as Retry-After asks", func() {
		var first atomic.Pointer[time.Time]
		url := serve(func(w http.ResponseWriter, r *http.Request) {
			if first.CompareAndSwap(nil, new(time.Now())) || time.Since(*first.Load()) < time.Second {
				w.Header().Set("Retry-After", "1")
				w.WriteHeader(http.StatusServiceUnavailable)
				return
			}
			answerOK(w, r)
		})
		passes(run(suite(1, getOK), "--url", url, "--retries", "1"))
	})

	It("is waited for with --wait", func() {
		var seen log
		url := serve(func(w http.ResponseWriter, r *http.Request) {
			switch seen.add("") {
			case 1:
				panic(http.ErrAbortHandler)
			case 2:
				w.WriteHeader(http.StatusServiceUnavailable)
			default:
				answerOK(w, r)
			}
		})
		passes(run(suite(1, getOK), "--url", url, "--wait", "1m", "--retries", "0"))
	})

	It("keeps its credentials to itself when the spec is fetched", func() {
		var abroad, home log
		elsewhere := serve(func(w http.ResponseWriter, r *http.Request) {
			abroad.add(fmt.Sprint(r.URL, r.Header))
			fmt.Fprint(w, `{"openapi": "3.1.0", "info": {"title": "t", "version": "1"}, "paths": {}}`)
		})
		url := serve(func(w http.ResponseWriter, r *http.Request) {
			if home.add(r.Header.Get("X-Api-Key")); r.URL.Path == "/spec" {
				http.Redirect(w, r, elsewhere, http.StatusFound)
			}
		})
		for _, spec := range []string{url + "/spec?token=hush-query", "http://me:hush-password@" + url[len("http://"):] + "/spec", elsewhere} {
			passes(run(suite(1, get), "--url", url, "--spec", spec, "--header", "X-Api-Key: hush-header", "--header", "Cookie: a=hush-cookie"))
		}
		Expect(slices.Compact(home.all())).To(ConsistOf("hush-header"))
		Expect(abroad.all()).To(And(HaveLen(3), HaveEach(Not(MatchRegexp("hush|Authorization")))))
	})
})
