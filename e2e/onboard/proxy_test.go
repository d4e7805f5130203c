package onboard_test

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/conform/conform/internal/rig"
)

// proxiedHost is loopback in a spelling that the proxy variables apply to, as they
// do not to localhost and 127.0.0.1. So nothing here can leave the machine.
const proxiedHost = "LOCALHOST"

// forwardProxy relays everything to one address, for a caller who has its password.
func forwardProxy(d *diary, address string) string {
	relay := &httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) { r.Out.URL.Host = address }}
	url := rig.Serve(d.around(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Proxy-Authorization") != "Basic bWU6aHVzaC1wcm94eQ==" {
			w.WriteHeader(http.StatusProxyAuthRequired)
			return
		}
		if r.Method != http.MethodConnect {
			relay.ServeHTTP(w, r)
			return
		}
		defer GinkgoRecover()
		server, err := net.Dial("tcp", address)
		Expect(err).NotTo(HaveOccurred())
		client, _, err := http.NewResponseController(w).Hijack()
		Expect(err).NotTo(HaveOccurred())
		defer client.Close()
		_, _ = io.WriteString(client, "HTTP/1.1 200 OK\r\n\r\n")
		go func() {
			_, _ = io.Copy(server, client)
			_ = server.Close()
		}()
		_, _ = io.Copy(client, server)
	})))
	return strings.Replace(url, "://", "://me:hush-proxy@", 1)
}

func selfSigned() (tls.Certificate, string) {
	public, private, err := ed25519.GenerateKey(nil)
	Expect(err).NotTo(HaveOccurred())
	template := &x509.Certificate{DNSNames: []string{"localhost"}, NotAfter: time.Now().Add(time.Hour)}
	der, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	Expect(err).NotTo(HaveOccurred())
	return tls.Certificate{Certificate: [][]byte{der}, PrivateKey: private}, string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}))
}

var _ = DescribeTableSubtree("A proxy", func(scheme, variable string) {
	var direct, proxied *diary
	var folder *rig.Folder
	var proxy string
	BeforeEach(func() {
		g := newGate()
		g.mux.HandleFunc("/spec", func(w http.ResponseWriter, _ *http.Request) { reply(w, http.StatusOK, `{"openapi": "3.1.0"}`) })
		g.mux.HandleFunc("/token", func(w http.ResponseWriter, _ *http.Request) {
			reply(w, http.StatusOK, `{"access_token": "`+g.issue()+`"}`)
		})
		server := httptest.NewUnstartedServer(g.around(g.mux))
		DeferCleanup(server.Close)
		certificate, authority := selfSigned()
		if server.TLS = (&tls.Config{Certificates: []tls.Certificate{certificate}}); scheme == "https" {
			server.StartTLS()
		} else {
			server.Start()
		}
		direct, proxied = &g.diary, &diary{}
		proxy = forwardProxy(proxied, server.Listener.Addr().String())
		url := strings.Replace(server.URL, "127.0.0.1", proxiedHost, 1)
		folder = rig.NewFolder(rig.Files{
			"ca.pem": authority, "suites/s.yaml": suite(1, "/me"),
			"conform.yaml": "url: " + url + "\nspec: " + url + "/spec\ncacert: ca.pem\nno-probes: true\n" +
				"identities: {default: {login: {oauth2: {tokenUrl: /token, clientId: a, clientSecret: some-secret}}}}",
		})
		folder.Env = append(folder.Env, variable+"="+proxy)
	})

	It("carries the spec, the login and the cases", func() {
		exits(0, folder.Conform("run"))
		Expect(direct.all("")).To(Equal([]string{"GET /spec", "POST /token", "GET /me"}))
		Expect(proxied.all("")).To(HaveLen(3))
	})

	It("is passed by for the hosts in NO_PROXY", func() {
		folder.Env = append(folder.Env, "NO_PROXY=localhost")
		exits(0, folder.Conform("run"))
		Expect(proxied.all("")).To(BeEmpty())
	})

	It("that turns conform away is not taken for the server", func() {
		if scheme == "http" {
			Skip("only a tunnel tells the proxy's answer from the server's")
		}
		folder.Write(rig.Files{"conform.yaml": strings.Split(folder.Read("conform.yaml"), "\n")[0]})
		folder.Env = append(folder.Env, variable+"="+strings.Replace(proxy, "hush-proxy", "hush-wrong", 1))
		Expect(exits(3, folder.Conform("run")).String()).To(And(ContainSubstring("407"), Not(ContainSubstring("hush"))))
	})
},
	Entry("for http", "http", "HTTP_PROXY"),
	Entry("for https", "https", "https_proxy"),
)
