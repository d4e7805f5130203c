//go:build unix

package targets_test

import (
	"bufio"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	stdlog "log"
	"net"
	"net/http"
	"net/http/httptest"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/conform/conform/internal/rig"
	"github.com/conform/conform/reports"
)

// serveTLS writes the server's certificate and key to the folder, where they serve a client too.
func serveTLS(f *rig.Folder, protocol string, auth tls.ClientAuthType, handle http.HandlerFunc) *httptest.Server {
	public, private, err := ed25519.GenerateKey(nil)
	Expect(err).NotTo(HaveOccurred())
	names := &x509.Certificate{DNSNames: []string{"api.test"}, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, NotAfter: time.Now().Add(time.Hour)}
	certificate, err := x509.CreateCertificate(rand.Reader, names, names, public, private)
	Expect(err).NotTo(HaveOccurred())
	server := httptest.NewUnstartedServer(handle)
	server.EnableHTTP2 = protocol == "HTTP/2.0"
	server.TLS = &tls.Config{ClientAuth: auth, Certificates: []tls.Certificate{{Certificate: [][]byte{certificate}, PrivateKey: private}}}
	server.Config.ErrorLog = stdlog.New(GinkgoWriter, "", 0)
	server.StartTLS()
	DeferCleanup(server.Close)
	key, err := x509.MarshalPKCS8PrivateKey(private)
	Expect(err).NotTo(HaveOccurred())
	f.Write(rig.Files{
		"cert.pem": string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate})),
		"key.pem":  string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})),
	})
	return server
}

var _ = DescribeTableSubtree("A server behind TLS", func(protocol string) {
	It("is spoken to in its best protocol, if --cacert vouches for it", func() {
		var seen log
		f := suite(20, getOK)
		server := serveTLS(f, protocol, tls.NoClientCert, func(w http.ResponseWriter, r *http.Request) {
			seen.add(r.Proto)
			answerOK(w, r)
		})
		cannotJudge(run(f, "--url", server.URL), "--cacert")
		passes(run(f, "--url", server.URL, "--cacert", "cert.pem"))
		Expect(seen.all()).To(And(HaveLen(20), HaveEach(protocol)))
	})

	It("may ask for a client certificate", func() {
		f := suite(1, getOK)
		server := serveTLS(f, protocol, tls.RequireAnyClientCert, answerOK)
		cannotJudge(run(f, "--url", server.URL, "--cacert", "cert.pem"), "--cert and --key")
		passes(run(f, "--url", server.URL, "--cacert", "cert.pem", "--cert", "cert.pem", "--key", "key.pem"))
	})

	It("gets a request once if it hangs up", func() {
		var seen log
		f := suite(2, get, get, get, `{http: {method: GET, path: /drop}}`)
		server := serveTLS(f, protocol, tls.NoClientCert, func(_ http.ResponseWriter, r *http.Request) {
			if r.URL.Path == "/drop" {
				seen.add("")
				panic(http.ErrAbortHandler)
			}
		})
		fails(run(f, "--url", server.URL, "--cacert", "cert.pem"), "http/answered", "before any answer")
		Expect(seen.all()).To(HaveLen(2))
	})

	It("may retire its connections", func() {
		var seen log
		f := suite(150, getOK)
		server := serveTLS(f, protocol, tls.NoClientCert, func(w http.ResponseWriter, r *http.Request) {
			if n := seen.add(""); n > 50 && n%5 == 0 {
				w.Header().Set("Connection", "close") // GOAWAY in HTTP/2
			}
			answerOK(w, r)
		})
		passes(run(f, "--url", server.URL, "--cacert", "cert.pem"))
		Expect(seen.all()).To(HaveLen(150))
	})

	It("fails if it never ends an answer", func() {
		f := suite(2, `{http: {method: GET, path: "/${unique}"}}`)
		server := serveTLS(f, protocol, tls.NoClientCert, func(w http.ResponseWriter, r *http.Request) {
			_ = http.NewResponseController(w).Flush()
			<-r.Context().Done()
		})
		fails(run(f, "--url", server.URL, "--cacert", "cert.pem", "--timeout", "1s"), "http/answered", "within 1s")
	})

	It("is reached through a proxy's tunnel", func() {
		var seen log
		f := suite(1, getOK)
		server := serveTLS(f, protocol, tls.NoClientCert, answerOK)
		proxy := listen(func(c *net.TCPConn, requests *bufio.Reader) {
			request, err := http.ReadRequest(requests)
			if err != nil {
				return
			}
			seen.add(request.Method + " " + request.Host + " " + request.Header.Get("Proxy-Authorization"))
			if onward, err := net.Dial("tcp", server.Listener.Addr().String()); err == nil {
				defer onward.Close()
				fmt.Fprint(c, "HTTP/1.1 200 OK\r\n\r\n")
				go func() { _, _ = io.Copy(c, onward) }()
				_, _ = io.Copy(onward, requests)
			}
		})
		// Loopback is never proxied, so the target has a name that resolves nowhere.
		f.Env = append(f.Env, "HTTPS_PROXY=http://me:pw@"+proxy[len("http://"):])
		passes(run(f, "--url", "https://api.test", "--cacert", "cert.pem"))
		Expect(seen.all()).To(ConsistOf("CONNECT api.test:443 Basic bWU6cHc="))
	})
}, Entry(nil, "HTTP/1.1"), Entry(nil, "HTTP/2.0"))

var _ = It("A plain server is reached through a proxy, whose password stays out of the report", func() {
	var seen log
	proxy := serve(func(w http.ResponseWriter, r *http.Request) {
		seen.add(r.RequestURI + " " + r.Header.Get("Proxy-Authorization"))
		w.WriteHeader(http.StatusTeapot)
	})
	f := suite(1, get)
	f.Env = append(f.Env, "HTTP_PROXY=http://me:pw@"+proxy[len("http://"):])
	r := run(f, "--url", "http://api.test/v1")
	Expect(r.Exit).To(Equal(reports.ExitFailed))
	Expect(seen.all()).To(ConsistOf("http://api.test/v1/ Basic bWU6cHc="))
	Expect(fmt.Sprint(r, r.Case("c1").Exchanges)).NotTo(ContainSubstring("bWU6cHc"))
})
