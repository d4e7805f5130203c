package plan

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/source"
	"github.com/conform/conform/internal/target"
	"github.com/conform/conform/internal/target/httptarget"
)

type transportFunc func(*http.Request) (*http.Response, error)

func (f transportFunc) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

// public returns a URL without the parts that may hold a secret.
func public(address string) string {
	u, err := url.Parse(address)
	if err != nil {
		return ""
	}
	u.User, u.RawQuery = nil, ""
	return u.String()
}

// fetch reads a document of a remote spec. Credentials are added hop by hop, and
// only on the target's own origin, so no redirect can carry them elsewhere.
func (p *Plan) fetch(ctx context.Context, address string) (*source.Node, error) {
	s := p.Settings
	home, _ := url.Parse(s.URL) // the settings are checked
	named, _ := url.Parse(s.Spec)
	transport, anonymous := p.dialer.Transport(), p.dialer.Transport()
	anonymous.TLSClientConfig.Certificates = nil
	client := &http.Client{Timeout: s.Timeout, Transport: transportFunc(func(r *http.Request) (*http.Response, error) {
		r = r.Clone(r.Context())
		r.Header = http.Header{"User-Agent": {"conform"}} // without the client's Referer, which repeats a query
		if !httptarget.SameOrigin(r.URL, home) && !httptarget.SameOrigin(r.URL, named) {
			return anonymous.RoundTrip(r)
		}
		if httptarget.SameOrigin(r.URL, home) {
			for name, value := range p.withoutLogin(core.DefaultIdentity).Headers {
				r.Header.Set(name, value)
			}
		}
		if httptarget.SameOrigin(r.URL, named) && named.User != nil {
			r.Header.Set("Authorization", httptarget.BasicAuth(named.User))
		}
		return transport.RoundTrip(r)
	})}
	response, err := await(ctx, client, address, s.Wait)
	if err != nil {
		return nil, core.Mistakef(core.Pos{}, "cannot fetch %s: %v%s", public(address), err, httptarget.TLSHint(err))
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, core.Mistakef(core.Pos{}, "cannot fetch %s: it answered %d", public(address), response.StatusCode)
	}
	return source.ReadFrom(response.Body, public(response.Request.URL.String()), response.ContentLength)
}

// await gets a URL, and for as long as patience lasts tries again while the
// server is not there or says that it is not ready.
func await(ctx context.Context, client *http.Client, address string, patience time.Duration) (*http.Response, error) {
	const pause = 100 * time.Millisecond
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, errors.New("the URL is not well formed")
	}
	for deadline := time.Now().Add(patience); ; {
		response, err := client.Do(request)
		if failure, ok := errors.AsType[*url.Error](err); ok {
			err = failure.Err // it repeats the URL, query and all
		}
		starting := err != nil || response.StatusCode == http.StatusBadGateway || response.StatusCode == http.StatusServiceUnavailable
		if !starting || time.Now().After(deadline) {
			return response, err
		}
		if err == nil {
			_ = response.Body.Close()
		}
		if err := target.Sleep(ctx, pause); err != nil {
			return nil, err
		}
	}
}

// wait gives the servers that were named their time to start. One that does not
// is left for the cases to report.
func (p *Plan) wait(ctx context.Context) (notes []string) {
	s := p.Settings
	if s.Wait == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, s.Wait)
	defer cancel()
	client := &http.Client{Transport: p.dialer.Transport(), CheckRedirect: stay}
	addresses := []string{s.URL}
	if s.MCP.IsURL() {
		addresses = append(addresses, s.MCP[0])
	}
	for _, address := range addresses {
		if address == "" {
			continue
		}
		if response, err := await(ctx, client, public(address), s.Wait); err != nil {
			notes = append(notes, fmt.Sprintf("%s was not ready after --wait %v", public(address), s.Wait))
		} else {
			_ = response.Body.Close()
		}
	}
	return notes
}
