//go:build unix

package targets_test

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/conform/conform/internal/rig"
	"github.com/conform/conform/reports"
)

const (
	get   = `{http: {method: GET, path: /}}`
	getOK = `{http: {method: GET, path: /}, expect: {equal: {$.ok: true}}}`
)

// listen gives each connection to a function, and closes it afterwards.
func listen(attend func(c *net.TCPConn, requests *bufio.Reader)) string {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(listener.Close)
	go func() {
		for c, err := listener.AcceptTCP(); err == nil; c, err = listener.AcceptTCP() {
			go func() {
				defer c.Close()
				attend(c, bufio.NewReader(c))
			}()
		}
	}()
	return "http://" + listener.Addr().String()
}

// next reads a whole request, or returns nil.
func next(requests *bufio.Reader) *http.Request {
	request, err := http.ReadRequest(requests)
	if err != nil {
		return nil
	}
	_, _ = io.Copy(io.Discard, request.Body)
	return request
}

// says answers one request on each connection with exactly these bytes.
func says(answer string) string {
	return listen(func(c *net.TCPConn, requests *bufio.Reader) {
		if next(requests) != nil {
			fmt.Fprint(c, answer)
		}
	})
}

const plainOK = "HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nContent-Length: 11\r\n\r\n" + `{"ok":true}`

func forEver(w io.Writer, text []byte) {
	for err := error(nil); err == nil; {
		_, err = w.Write(text)
	}
}

func gzipped(text []byte) []byte {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = w.Write(text)
	Expect(w.Close()).To(Succeed())
	return packed.Bytes()
}

func serve(handle http.HandlerFunc) string { return rig.Serve(handle) }

var _ = Describe("A broken HTTP server", func() {
	It("fails if it never answers", func() {
		url := serve(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
		fails(run(suite(1, get), "--url", url, "--timeout", brief), "http/answered", "no answer within")
	})

	It("is given up after many silences in a row", func() {
		url := serve(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
		r := run(suite(500, get), "--url", url, "--timeout", brief, "--jobs", "16")
		Expect(r.Exit).To(Equal(reports.ExitFailed))
		Expect(r.Report.Count()[reports.Fail]).To(BeNumerically("<=", 32))
		Expect(r.Case("c500").Reason).To(ContainSubstring("not run"))
	})

	DescribeTable("fails if it drips for ever", func(start, got string) {
		url := listen(func(c *net.TCPConn, _ *bufio.Reader) {
			for _, err := fmt.Fprint(c, start); err == nil; _, err = fmt.Fprint(c, "x") {
				time.Sleep(10 * time.Millisecond)
			}
		})
		fails(run(suite(1, get), "--url", url, "--timeout", brief), "http/answered", got)
	},
		Entry("in a header", "HTTP/1.1 200 OK\r\nX-Drip: ", "no answer within"),
		Entry("in the body", "HTTP/1.1 200 OK\r\n\r\n", "did not end within"),
	)

	DescribeTable("fails in bounded memory if all jobs get", func(handle http.HandlerFunc) {
		r := run(suite(8, get), "--url", serve(handle))
		fails(r, "http/readable", "more than the limit of 64 MiB")
		staysSmall(r)
	},
		Entry("an endless body", func(w http.ResponseWriter, _ *http.Request) { forEver(w, make([]byte, 1<<20)) }),
		Entry("a gzip bomb", func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Encoding", "gzip")
			forEver(w, gzipped(make([]byte, 1<<20)))
		}),
		Entry("a huge Content-Length", func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("Content-Length", "1000000000000") }),
	)

	It("passes with answers of exactly 64 MiB, and fails one byte later", func() {
		body := append(bytes.Repeat([]byte(" "), 64<<20-len(`{"ok":true}`)), `{"ok":true}`...)
		passes(run(suite(1, getOK), "--url", serve(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(body) })))
		url := serve(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(append(body, ' ')) })
		fails(run(suite(1, getOK), "--url", url), "http/readable", "64 MiB")
	})

	DescribeTable("fails with an answer that cannot be read", func(answer, got string) {
		fails(run(suite(1, get), "--url", says(answer)), "http/readable", got)
	},
		Entry("JSON 100,000 deep", "HTTP/1.1 200 OK\r\n\r\n"+deepJSON(), "nested over 1000 levels"),
		Entry("another protocol", "SSH-2.0-OpenSSH_9.2\r\n", "malformed HTTP"),
		Entry("a body that stops short", "HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\n{}", "cut off"),
		Entry("chunks that stop short", "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n2\r\n{}\r\n", "cut off"),
		Entry("two lengths", "HTTP/1.1 200 OK\r\nContent-Length: 2\r\nContent-Length: 3\r\n\r\n{}", "Content-Length"),
		Entry("gzip that is none", "HTTP/1.1 200 OK\r\nContent-Encoding: gzip\r\n\r\n"+`{"plain":true}`, "cannot be unpacked"),
		Entry("an unknown coding", "HTTP/1.1 200 OK\r\nContent-Encoding: utf-8\r\n\r\n{}", "cannot be unpacked"),
		Entry("huge headers", "HTTP/1.1 200 OK\r\nX-Big: "+strings.Repeat("x", 2<<20), "headers of more than"),
		Entry("interim answers without end", strings.Repeat("HTTP/1.1 103 Early Hints\r\n\r\n", 50_000), "headers of more than"),
	)

	DescribeTable("gets a request once if it hangs up on a reused connection", func(step string, reset bool) {
		var seen log
		url := listen(func(c *net.TCPConn, requests *bufio.Reader) {
			for served := 0; ; served++ {
				switch request := next(requests); {
				case request == nil:
					return
				case request.URL.Path == "/" || served == 0:
					fmt.Fprint(c, plainOK)
				default:
					if seen.add(""); reset {
						_ = c.SetLinger(0)
					}
					return
				}
			}
		})
		r := run(suite(40, get, get, step), "--url", url)
		Expect(r.Rules()).To(ConsistOf("http/answered"), "%v", r)
		Expect(seen.all()).To(HaveLen(r.Report.Count()[reports.Fail]), "each hang-up fails one case, so none was hidden by a second try")
	},
		Entry("a keyed POST", `{http: {method: POST, path: /drop, headers: {Idempotency-Key: "${uuid}"}, body: {}}}`, false),
		Entry("a keyed POST, by a reset", `{http: {method: POST, path: /drop, headers: {Idempotency-Key: "${uuid}"}, body: {}}}`, true),
		Entry("a GET", `{http: {method: GET, path: /drop}}`, false),
	)

	It("cannot be judged once it dies, and the cases that were not reached are listed", func() {
		var seen log
		var server *httptest.Server
		server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if seen.add("") >= 20 {
				_ = server.Listener.Close()
				panic(http.ErrAbortHandler)
			}
			answerOK(w, r)
		}))
		DeferCleanup(server.Close)
		r := run(suite(300, getOK), "--url", server.URL)
		cannotJudge(r, "not run")
		Expect(r.Report.Count()).To(Equal(map[reports.Outcome]int{reports.Pass: 19, reports.Error: 281}))
	})

	It("cannot be judged if it was never there", func() {
		server := httptest.NewServer(nil)
		server.Close()
		cannotJudge(run(suite(3, get), "--url", server.URL), "cannot reach")
	})

	DescribeTable("cannot be judged if it always says 429", func(step, retryAfter string, attempts int, reason string) {
		var seen log
		url := serve(func(w http.ResponseWriter, r *http.Request) {
			seen.add(r.Header.Get("Idempotency-Key"))
			w.Header().Set("Retry-After", retryAfter)
			w.WriteHeader(http.StatusTooManyRequests)
		})
		f := suite(1, step)
		f.Write(rig.Files{"contract.yaml": "idempotency: {header: Idempotency-Key}\noperations: {POST /keyed: {idempotent: true}}"})
		cannotJudge(run(f, "--url", url, "--contract", "contract.yaml"), reason)
		Expect(seen.all()).To(And(HaveLen(attempts), HaveEach(seen.all()[0])))
	},
		Entry("to a read", get, "0", 3, "after 3 attempts"),
		Entry("to a keyed write, which keeps its key", `{call: POST /keyed}`, "0", 3, "after 3 attempts"),
		Entry("to a write with no key", `{http: {method: POST, path: /}}`, "0", 1, "never sent again"),
		Entry("and asks for an hour", get, "3600", 1, "beyond the timeout"),
	)

	It("is soon left alone if it puts every request off", func() {
		var seen log
		url := serve(func(w http.ResponseWriter, _ *http.Request) {
			seen.add("")
			w.WriteHeader(http.StatusTooManyRequests)
		})
		r := run(suite(200, get), "--url", url, "--retries", "0")
		Expect(r.Exit).To(Equal(reports.ExitUnjudged), "%v", r)
		Expect(r.Stdout).To(ContainSubstring("none was served"))
		Expect(len(seen.all())).To(BeNumerically("<", 50))
	})

	It("does not hold up an interruption", func() {
		asked := make(chan struct{})
		url := serve(func(_ http.ResponseWriter, r *http.Request) {
			close(asked)
			<-r.Context().Done()
		})
		process, wait := suite(1, get).Start("run", "suite.yaml", "--no-probes", "--url", url, "--timeout", "1h")
		Eventually(asked, time.Minute).Should(BeClosed())
		Expect(process.Signal(os.Interrupt)).To(Succeed())
		Expect(wait().Exit).To(Equal(reports.ExitInterrupted))
	})
})
