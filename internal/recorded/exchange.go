// Package recorded turns HTTP traffic that somebody else has made into exchanges.
package recorded

import (
	"net/http"
	"net/url"
	"strings"

	"github.com/conform/conform/internal/contract"
	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/jsonv"
	"github.com/conform/conform/internal/target/httptarget"
)

// Bases are the URLs that an API is under. One with no host stands for any.
type Bases []*url.URL

// Place returns a URL's path below the base that it is under, and that base or
// nil. Of several, one under which an operation serves the request is preferred.
func (bases Bases) Place(c *contract.Contract, method string, u *url.URL) (path string, under *url.URL) {
	for _, base := range bases {
		rest, found := strings.CutPrefix(u.EscapedPath(), strings.TrimRight(base.EscapedPath(), "/"))
		if !found || rest != "" && rest[0] != '/' || base.Host != "" && authority(base) != authority(u) {
			continue
		}
		if rest == "" {
			rest = "/"
		}
		if under == nil || c.Match(method, path) == nil && c.Match(method, rest) != nil {
			path, under = rest, base
		}
	}
	return path, under
}

func authority(u *url.URL) string {
	host := strings.ToLower(u.Host)
	if u.Scheme == "http" {
		return strings.TrimSuffix(host, ":80")
	}
	return strings.TrimSuffix(host, ":443")
}

// Exchange returns the exchange of a response and its Request, whose path below
// the base URL and whose body are given.
func Exchange(c *contract.Contract, response *http.Response, path string, sent []byte) (*core.Exchange, error) {
	request := response.Request
	address := *request.URL
	address.User, address.Fragment = nil, ""
	x := &core.Exchange{
		Surface:   core.HTTP,
		Request:   &core.Request{Route: &core.Route{Method: request.Method, Path: path}},
		HTTP:      &core.HTTPExchange{Method: request.Method, URL: address.String(), RequestHeader: request.Header, RequestBody: sent},
		Presented: httptarget.Presented(c, request.Header, address.RawQuery),
	}
	if op := c.Match(request.Method, path); op != nil {
		x.Operation = op.Name
	}
	if address.RawQuery != "" {
		x.Request.Route.Path += "?" + address.RawQuery
	}
	if len(sent) > 0 {
		x.Request.Body = &core.Body{Raw: sent}
	}
	if x.Key = request.Header.Get(c.Idempotency.Header); c.Idempotency.Field != nil {
		key, _ := c.Idempotency.Field.Get(Sent(x))
		x.Key, _ = key.(string)
	}
	return x, httptarget.Receive(x, response)
}

// Sent returns a request's JSON or form as a JSON value, or else nil.
func Sent(x *core.Exchange) any {
	if content := jsonv.Decode(x.HTTP.RequestBody); content.IsJSON {
		return content.Value
	}
	if !strings.HasPrefix(x.HTTP.RequestHeader.Get("Content-Type"), "application/x-www-form-urlencoded") {
		return nil
	}
	return fields(string(x.HTTP.RequestBody))
}

func fields(query string) map[string]any {
	pairs, _ := url.ParseQuery(query) // what does parse is still returned
	object := map[string]any{}
	for name, values := range pairs {
		object[name] = strings.Join(values, "\n")
	}
	return object
}
