package httptarget

import (
	"bufio"
	"errors"
	"net"
	"net/http"
	"testing"

	"github.com/onsi/gomega"
)

// A request crosses a close too rarely to wait for, so the two orders are staged.
func TestACloseBeforeARequestIsToldFromOneAfterIt(t *testing.T) {
	for _, closesFirst := range []bool{true, false} {
		g := gomega.NewWithT(t)
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		g.Expect(err).NotTo(gomega.HaveOccurred())
		client, err := net.Dial("tcp", listener.Addr().String())
		g.Expect(err).NotTo(gomega.HaveOccurred())
		server, err := listener.Accept()
		g.Expect(errors.Join(err, listener.Close())).To(gomega.Succeed())
		s := newSocket(client)
		c := newHTTP1(s, s)
		go func() {
			if !closesFirst {
				_, _ = http.ReadRequest(bufio.NewReader(server))
			}
			_ = server.Close()
		}()
		if closesFirst {
			g.Eventually(c.usable, "10s").Should(gomega.BeFalse())
		}
		request, _ := http.NewRequestWithContext(t.Context(), http.MethodPost, "http://api.test", nil)
		_, err = c.roundTrip(request, nil) //nolint:bodyclose // no answer comes
		c.close()
		g.Expect(err).To(gomega.HaveOccurred())
		g.Expect(errors.Is(err, errUndelivered)).To(gomega.Equal(closesFirst))
	}
}
