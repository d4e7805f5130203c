package plan

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/jsonv"
	"github.com/conform/conform/internal/runner"
	"github.com/conform/conform/internal/script"
	"github.com/conform/conform/internal/source"
	"github.com/conform/conform/internal/target/httptarget"
	"github.com/conform/conform/internal/template"
	"github.com/conform/conform/probes"
)

// A pattern is an identity whose references are still open.
type pattern struct {
	name                string
	headers, query, env template.TextMap
}

func (p *Plan) readIdentities(c *script.Compiler) {
	p.callers = map[string]*runner.Caller{
		core.NoIdentity:      {Identity: &core.Identity{Name: core.NoIdentity}},
		core.DefaultIdentity: {Identity: &core.Identity{Name: core.DefaultIdentity, Headers: p.withFlagHeaders(nil)}},
	}
	for _, n := range c.Map(p.Settings.Identities) {
		if n.Key() == core.NoIdentity {
			c.Failf(n.KeyPos(), "the identity %q is built in", core.NoIdentity)
		}
		c.Fields(n, "headers", "query", "env", "login", "gets")
		p.callers[n.Key()] = p.caller(c, n)
		if gets := n.Get("gets"); gets != nil {
			p.rejected = append(p.rejected, p.gets(&c.Checker, n.Key(), gets))
		}
	}
}

func (p *Plan) caller(c *script.Compiler, n *source.Node) *runner.Caller {
	id := pattern{
		name:    n.Key(),
		headers: template.ParseTextMap(&c.Checker, n.Get("headers")),
		query:   template.ParseTextMap(&c.Checker, n.Get("query")),
		env:     template.ParseTextMap(&c.Checker, n.Get("env")),
	}
	for name, member := range n.Get("headers").Members() {
		if !httpguts.ValidHeaderFieldName(name) {
			c.Failf(member.KeyPos(), "%q is not a header's name", name)
		}
	}
	caller := &runner.Caller{}
	login := p.login(c, n.Get("login"), &id)
	fixed := map[string]any{} // read now, so that an unset variable stops the run before it starts
	for _, ref := range slices.Concat(id.headers.Refs(), id.query.Refs(), id.env.Refs()) {
		value, isVar := ref.Into(p.Settings.Vars[ref.Head])
		switch {
		case slices.Contains(login.saves, ref.Head):
			continue
		case ref.Head == "env":
			var err error
			value, err = p.Settings.Env.Resolve(ref)
			c.Check(ref.Where, err)
		case !isVar || value == nil:
			c.Failf(ref.Where, "${%s} is neither a var nor saved by the identity's login", ref.Name).Suggest(ref.Head, login.saves)
		}
		fixed[ref.Name] = value
	}
	fill := func(rest template.Scope) (*core.Identity, error) {
		return p.fill(id, func(ref *template.Ref) (any, error) {
			if value, known := fixed[ref.Name]; known {
				return value, nil
			}
			return rest(ref)
		})
	}
	caller.Identity, _ = fill(template.Verbatim) // which never fails
	if login.run == nil {
		return caller
	}
	caller.Every, caller.Identity.LogsIn = login.every, true
	caller.Login = func(ctx context.Context, s core.Session) (*runner.Grant, error) {
		saved, expires, err := login.run(ctx, s)
		if saved == nil {
			return nil, err
		}
		grant := &runner.Grant{Expires: expires, Secrets: slices.Collect(jsonv.Strings(saved))}
		grant.Identity, err = fill(func(ref *template.Ref) (any, error) {
			if value, found := ref.Into(saved[ref.Head]); found && value != nil {
				return value, nil
			}
			return nil, template.Unset(ref)
		})
		grant.Secrets = append(grant.Secrets, secretsOf(grant.Identity)...)
		return grant, err
	}
	return caller
}

func (p *Plan) fill(id pattern, scope template.Scope) (*core.Identity, error) {
	filled := &core.Identity{Name: id.name}
	var errs [3]error
	filled.Headers, errs[0] = id.headers.Fill(scope)
	filled.Query, errs[1] = id.query.Fill(scope)
	filled.Env, errs[2] = id.env.Fill(scope)
	if id.name == core.DefaultIdentity {
		filled.Headers = p.withFlagHeaders(filled.Headers)
	}
	return filled, cmp.Or(errs[:]...)
}

// withFlagHeaders adds what --url and --header give the default identity.
func (p *Plan) withFlagHeaders(headers map[string]string) map[string]string {
	all := map[string]string{}
	addresses := []string{p.Settings.URL}
	if p.Settings.MCP.IsURL() {
		addresses = []string{p.Settings.MCP[0], p.Settings.URL}
	}
	for _, address := range addresses {
		if u, err := url.Parse(address); err == nil && u.User != nil {
			all["Authorization"] = httptarget.BasicAuth(u.User)
		}
	}
	for name, value := range headers {
		all[http.CanonicalHeaderKey(name)] = value
	}
	for _, header := range p.Settings.Headers {
		name, value, _ := strings.Cut(header, ":")
		all[http.CanonicalHeaderKey(strings.TrimSpace(name))] = strings.TrimSpace(value)
	}
	return all
}

func (p *Plan) gets(check *source.Checker, identity string, n *source.Node) probes.Rejected {
	rejected := probes.Rejected{Identity: identity}
	if n.Kind() != source.Map {
		rejected.Promise = p.Contract.ReadPromise(check, n)
		return rejected
	}
	check.Fields(n, "code", "status", "operations")
	if status := n.Get("status"); status != nil {
		rejected.Promise = p.Contract.ReadPromise(check, status)
	} else {
		rejected.Promise.Where = n.KeyPos()
		for _, code := range check.OneOrMore(check.Need(n, "code")) {
			rejected.Promise.Answers = append(rejected.Promise.Answers, core.Answer{Code: p.Contract.ReadCode(check, code)})
		}
	}
	for _, name := range check.OneOrMore(n.Get("operations")) {
		if op, err := p.Contract.Find(check.Text(name)); check.Check(name.Pos(), err) {
			rejected.Operations = append(rejected.Operations, op.Name)
		}
	}
	return rejected
}
