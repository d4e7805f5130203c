package plan

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/refs"
	"github.com/conform/conform/internal/script"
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

// tokenName is what an OAuth2 login saves its access token as.
const tokenName = "token"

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
		if !slices.ContainsFunc(append(id.headers.Refs(), id.query.Refs()...), func(ref *template.Ref) bool { return ref.Head == tokenName }) {
			bearer := template.TextMap{"Authorization": template.ParseText(&c.Checker, "Bearer ${"+tokenName+"}", grant.Pos())}
			maps.Copy(bearer, id.headers)
			id.headers = bearer
		}
	default:
		run, saves := c.Login(steps)
		l.saves, l.run = saves, func(ctx context.Context, s core.Session) (map[string]any, time.Time, error) {
			saved, err := run(ctx, s)
			return saved, time.Time{}, err
		}
	}
	return l
}

// clientCredentials reads an OAuth2 grant (RFC 6749 §4.4). Its URL comes from the
// user, never from the spec, since the client's secret is sent there.
func (p *Plan) clientCredentials(check *source.Checker, n *source.Node) func(context.Context, core.Session) (map[string]any, time.Time, error) {
	check.Fields(n, "tokenUrl", "clientId", "clientSecret", "scopes", "params")
	s := p.Settings
	text := func(n *source.Node, env *template.Env) string {
		value, err := template.ParseScalar(check, n).Text(env.Resolve)
		check.Check(n.Pos(), err)
		return value
	}
	open := &template.Env{Lookup: s.Env.Lookup} // what is read through it is no secret
	config := clientcredentials.Config{
		TokenURL: text(check.Need(n, "tokenUrl"), open), ClientID: text(check.Need(n, "clientId"), open),
		ClientSecret: text(check.Need(n, "clientSecret"), &s.Env), EndpointParams: url.Values{},
	}
	p.secrets = append(p.secrets, config.ClientSecret)
	for _, scope := range check.OneOrMore(n.Get("scopes")) {
		config.Scopes = append(config.Scopes, text(scope, open))
	}
	for _, param := range check.Map(n.Get("params")) {
		config.EndpointParams.Set(param.Key(), text(param, &s.Env))
	}
	return func(ctx context.Context, _ core.Session) (map[string]any, time.Time, error) {
		grant := config
		if !refs.IsURL(grant.TokenURL) {
			grant.TokenURL = strings.TrimRight(public(s.URL), "/") + "/" + strings.TrimLeft(grant.TokenURL, "/")
		}
		client := &http.Client{Transport: p.dialer.Transport(), Timeout: s.Timeout, CheckRedirect: stay}
		token, err := grant.Token(context.WithValue(ctx, oauth2.HTTPClient, client))
		if refused, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
			err = fmt.Errorf("%s answered %d %s %s", public(grant.TokenURL), refused.Response.StatusCode, refused.ErrorCode, refused.ErrorDescription)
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
