package plan

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/jsonv"
	"github.com/conform/conform/internal/refs"
	"github.com/conform/conform/internal/runner"
	"github.com/conform/conform/internal/script"
	"github.com/conform/conform/internal/secret"
	"github.com/conform/conform/internal/source"
	"github.com/conform/conform/internal/template"
)

// A login fetches the values that an identity's references need.
type login struct {
	// run returns no values if it failed.
	run   func(context.Context, core.Session) (saved map[string]any, expires time.Time, err error)
	saves []string
	every time.Duration
}

// What a login gives without being told to save it.
const (
	tokenName   = "token"   // the access token of OAuth2
	cookiesName = "cookies" // all that the steps were given, as a Cookie header
)

// grants returns the login as a runner needs it. fill makes an identity of what was saved.
func (l login) grants(fill func(template.Scope) (*core.Identity, error)) func(context.Context, core.Session) (*runner.Grant, error) {
	return func(ctx context.Context, s core.Session) (*runner.Grant, error) {
		saved, expires, err := l.run(ctx, s)
		if saved == nil {
			return nil, err
		}
		grant := &runner.Grant{Expires: expires, Secrets: slices.Collect(jsonv.Strings(saved))}
		grant.Identity, err = fill(func(ref *template.Ref) (any, error) {
			if value, found := ref.Into(saved[ref.Head]); found && value != nil && value != "" {
				return value, nil
			}
			return nil, template.Unset(ref)
		})
		grant.Secrets = append(grant.Secrets, secretsOf(grant.Identity)...)
		return grant, err
	}
}

// A browser is a session that sends back the cookies it is given, as the steps of
// a login form need. All its requests go to one server, so their scope is ignored.
type browser struct {
	core.Session
	cookies map[string]string
}

func (b *browser) Do(ctx context.Context, request core.Request) (*core.Exchange, error) {
	ownCookie := slices.ContainsFunc(jsonv.Keys(request.Headers), func(name string) bool { return strings.EqualFold(name, "Cookie") })
	if len(b.cookies) > 0 && !ownCookie && request.Via == core.HTTP {
		headers := map[string]string{"Cookie": b.header()}
		maps.Copy(headers, request.Headers)
		request.Headers = headers
	}
	x, err := b.Session.Do(ctx, request)
	if err == nil && x.HTTP != nil {
		for _, cookie := range (&http.Response{Header: x.HTTP.Header}).Cookies() {
			b.cookies[cookie.Name] = (&http.Cookie{Name: cookie.Name, Value: cookie.Value, Quoted: cookie.Quoted}).String()
			if cookie.MaxAge < 0 || cookie.Value == "" {
				delete(b.cookies, cookie.Name)
			}
		}
	}
	return x, err
}

func (b *browser) header() string { return strings.Join(slices.Sorted(maps.Values(b.cookies)), "; ") }

func (p *Plan) login(c *script.Compiler, n *source.Node, id *pattern) (l login) {
	if !c.Fields(n, "steps", "oauth2", "every") {
		return l
	}
	l.every = c.Duration(n.Get("every"), 0)
	switch steps, grant := n.Get("steps"), n.Get("oauth2"); {
	case (steps == nil) == (grant == nil):
		c.Failf(n.Pos(), `a login takes either "steps" or "oauth2"`)
	case grant != nil:
		l.run, l.saves = p.clientCredentials(&c.Checker, grant), []string{tokenName}
		if !slices.ContainsFunc(append(id.headers.Refs(), id.query.Refs()...), func(ref *template.Ref) bool { return ref.Head == tokenName }) && id.headers[authorization] == nil {
			id.headers[authorization] = template.ParseText(&c.Checker, "Bearer ${"+tokenName+"}", grant.Pos())
		}
	default:
		run, saves := c.Login(steps)
		p.secrets = append(p.secrets, credentialsIn(steps)...)
		l.saves, l.run = append(slices.Clip(saves), cookiesName), func(ctx context.Context, s core.Session) (map[string]any, time.Time, error) {
			b := &browser{Session: s, cookies: map[string]string{}}
			saved, err := run(ctx, b)
			if saved != nil && !slices.Contains(saves, cookiesName) {
				saved[cookiesName] = b.header()
			}
			return saved, time.Time{}, err
		}
	}
	return l
}

// credentialsIn returns the passwords that are written into a login, which a
// server may repeat as it turns them down.
func credentialsIn(n *source.Node) (found []string) {
	if n.Kind() == source.String && secret.NamesCredential(n.Key()) && !strings.Contains(n.Text(), "${") {
		return []string{n.Text()}
	}
	for _, kid := range n.Kids() {
		if kid.Key() != "save" && kid.Key() != "expect" {
			found = append(found, credentialsIn(kid)...)
		}
	}
	return found
}

// clientCredentials reads an OAuth2 grant (RFC 6749 §4.4). Its URL comes from the
// user, never from the spec, since the client's secret is sent there.
func (p *Plan) clientCredentials(check *source.Checker, n *source.Node) func(context.Context, core.Session) (map[string]any, time.Time, error) {
	if check.Is(n, source.Map) {
		check.Fields(n, "tokenUrl", "clientId", "clientSecret", "scopes", "params")
	}
	s := p.Settings
	text := func(n *source.Node, env *template.Env) string {
		value, err := template.ParseScalar(check, n).Text(env.Resolve)
		check.Check(n.Pos(), err)
		return strings.TrimSpace(value)
	}
	open := &template.Env{Lookup: s.Env.Lookup} // what is read through it is no secret
	config := clientcredentials.Config{
		TokenURL: text(check.Need(n, "tokenUrl"), open), ClientID: text(check.Need(n, "clientId"), open),
		ClientSecret: text(check.Need(n, "clientSecret"), &s.Env), EndpointParams: url.Values{},
	}
	// As Basic credentials, the two are encoded together (RFC 6749 §2.3.1).
	p.secrets = append(p.secrets, config.ClientSecret, url.QueryEscape(config.ClientID)+":"+url.QueryEscape(config.ClientSecret))
	for _, scope := range check.OneOrMore(n.Get("scopes")) {
		config.Scopes = append(config.Scopes, text(scope, open))
	}
	for _, param := range check.Map(n.Get("params")) {
		config.EndpointParams.Set(param.Key(), text(param, &s.Env))
	}
	return func(ctx context.Context, _ core.Session) (map[string]any, time.Time, error) {
		grant := config
		if !refs.IsURL(grant.TokenURL) {
			if s.URL == "" {
				return nil, time.Time{}, fmt.Errorf("its tokenUrl %s is a path, which needs --url", grant.TokenURL)
			}
			grant.TokenURL = strings.TrimRight(public(s.URL), "/") + "/" + strings.TrimLeft(grant.TokenURL, "/")
		}
		client := &http.Client{Transport: p.dialer.Transport(), Timeout: s.Timeout, CheckRedirect: stay}
		token, err := grant.Token(context.WithValue(ctx, oauth2.HTTPClient, client))
		if refused, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
			why := slices.DeleteFunc([]string{strconv.Itoa(refused.Response.StatusCode), refused.ErrorCode, refused.ErrorDescription}, func(part string) bool { return part == "" })
			err = fmt.Errorf("%s answered %s", public(grant.TokenURL), strings.Join(why, ": "))
		} else if failure, ok := errors.AsType[*url.Error](err); ok { // it repeats the URL, query and all
			err = fmt.Errorf("cannot reach %s: %w", public(grant.TokenURL), failure.Err)
		}
		if err != nil {
			return nil, time.Time{}, err
		}
		expires := token.Expiry
		if !expires.IsZero() { // renew a little early, so that none expires on its way
			expires = expires.Add(-time.Until(expires) / 10)
		}
		return map[string]any{tokenName: token.AccessToken}, expires, nil
	}
}

// stay keeps a client from following redirects.
func stay(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
