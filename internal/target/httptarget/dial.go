package httptarget

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"strings"

	"golang.org/x/net/http/httpproxy"

	"github.com/conform/conform/internal/core"
)

// A Dialer connects to servers: through a proxy if the usual variables name
// one, and with the user's certificates.
type Dialer struct {
	tls   *tls.Config
	proxy func(*url.URL) (*url.URL, error)
}

// NewDialer reads the PEM files, any of which may be unnamed.
func NewDialer(caFile, certFile, keyFile string) (*Dialer, error) {
	config := &tls.Config{MinVersion: tls.VersionTLS12, ClientSessionCache: tls.NewLRUClientSessionCache(0)}
	if caFile != "" {
		pem, err := os.ReadFile(caFile)
		if err != nil {
			return nil, fmt.Errorf("--cacert: %w", err)
		}
		if config.RootCAs = x509.NewCertPool(); !config.RootCAs.AppendCertsFromPEM(pem) {
			return nil, core.Mistakef(core.Pos{}, "--cacert: %s holds no PEM certificate", caFile)
		}
	}
	if certFile == "" && keyFile != "" {
		return nil, core.Mistakef(core.Pos{}, "--key needs --cert")
	}
	if certFile != "" {
		pair, err := tls.LoadX509KeyPair(certFile, cmp.Or(keyFile, certFile))
		if err != nil {
			return nil, fmt.Errorf("--cert and --key: %w", err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return &Dialer{tls: config, proxy: httpproxy.FromEnvironment().ProxyFunc()}, nil
}

// Transport returns an ordinary transport with the same settings, for traffic
// that is not under test, such as fetching a spec.
func (d *Dialer) Transport() *http.Transport {
	return &http.Transport{
		TLSClientConfig:   d.tls.Clone(),
		Proxy:             func(r *http.Request) (*url.URL, error) { return d.proxy(r.URL) },
		DisableKeepAlives: true,
	}
}

func hostPort(u *url.URL) string {
	return net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), map[string]string{"http": "80", "https": "443"}[u.Scheme]))
}

// SameOrigin reports whether two URLs name one server. b may be nil.
func SameOrigin(a, b *url.URL) bool {
	return b != nil && a.Scheme == b.Scheme && strings.EqualFold(hostPort(a), hostPort(b))
}

func (d *Dialer) connect(ctx context.Context, server *url.URL) (conn, error) {
	proxy, err := d.proxy(server)
	if err != nil {
		return nil, err
	}
	// Every wait has its own limit, so TCP's keep-alive would only cost system calls.
	tcp, err := (&net.Dialer{KeepAlive: -1}).DialContext(ctx, "tcp", hostPort(cmp.Or(proxy, server)))
	if err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, func() { _ = tcp.Close() })()
	c, err := d.negotiate(ctx, newSocket(tcp), server, proxy)
	if err != nil {
		_ = tcp.Close()
		return nil, err
	}
	return c, nil
}

func (d *Dialer) negotiate(ctx context.Context, socket *socket, server, proxy *url.URL) (conn, error) {
	var stream net.Conn = socket
	if proxy != nil {
		var err error
		if stream, err = d.throughProxy(ctx, socket, server, proxy); err != nil {
			return nil, fmt.Errorf("proxy %s: %w", proxy.Host, err)
		}
	}
	if server.Scheme == "http" {
		c := newHTTP1(socket, stream)
		c.proxy = proxy
		return c, nil
	}
	secure, err := d.handshake(ctx, stream, server, "h2", "http/1.1")
	if err != nil {
		return nil, err
	}
	if secure.ConnectionState().NegotiatedProtocol == "h2" {
		return newHTTP2(ctx, secure, hostPort(server))
	}
	return newHTTP1(socket, secure), nil
}

func (d *Dialer) handshake(ctx context.Context, stream net.Conn, server *url.URL, protocols ...string) (*tls.Conn, error) {
	config := d.tls.Clone()
	config.ServerName, config.NextProtos = server.Hostname(), protocols
	secure := tls.Client(stream, config)
	return secure, secure.HandshakeContext(ctx)
}

// throughProxy returns the stream that reaches the server: a tunnel for https,
// and for http the proxy itself.
func (d *Dialer) throughProxy(ctx context.Context, socket *socket, server, proxy *url.URL) (stream net.Conn, err error) {
	stream = socket
	switch proxy.Scheme {
	case "http":
	case "https":
		if stream, err = d.handshake(ctx, stream, proxy); err != nil {
			return nil, err
		}
	default:
		return nil, fmt.Errorf("conform speaks to http and https proxies, not %s", proxy.Scheme)
	}
	if server.Scheme == "http" {
		return stream, nil
	}
	connect := &http.Request{Method: http.MethodConnect, URL: &url.URL{Opaque: hostPort(server)}, Host: hostPort(server)}
	response, err := newHTTP1(socket, stream).roundTrip(authorized(connect, proxy), nil) //nolint:bodyclose // its body is the tunnel
	if err == nil && response.StatusCode != http.StatusOK {
		err = errors.New("it answered " + response.Status)
	}
	return stream, err
}

// authorized returns a copy of the request with the proxy's password, which so
// stays out of the exchange's record.
func authorized(request *http.Request, proxy *url.URL) *http.Request {
	request = request.Clone(request.Context())
	if proxy.User != nil {
		if request.Header == nil {
			request.Header = http.Header{}
		}
		request.Header.Set("Proxy-Authorization", BasicAuth(proxy.User))
	}
	return request
}

// BasicAuth returns the Authorization header for a URL's user and password.
func BasicAuth(user *url.Userinfo) string {
	password, _ := user.Password()
	return "Basic " + base64.StdEncoding.EncodeToString([]byte(user.Username()+":"+password))
}

func isTLSAlert(err error) bool {
	failure, ok := errors.AsType[*net.OpError](err)
	return ok && failure.Op == "remote error"
}

// TLSHint returns what to add to the message of a failed handshake, or "".
func TLSHint(err error) string {
	_, untrusted := errors.AsType[x509.UnknownAuthorityError](err)
	_, plain := errors.AsType[tls.RecordHeaderError](err)
	switch {
	case untrusted:
		return " (name its authority with --cacert)"
	case plain:
		return " (does it speak plain http?)"
	case isTLSAlert(err) && strings.Contains(err.Error(), "certificate"):
		return " (it wants a client certificate: see --cert and --key)"
	}
	return ""
}
