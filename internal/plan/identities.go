package plan

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/conform/conform/internal/config"
	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/runner"
	"github.com/conform/conform/internal/script"
	"github.com/conform/conform/internal/source"
	"github.com/conform/conform/internal/target/httptarget"
	"github.com/conform/conform/internal/template"
	"github.com/conform/conform/probes"
)

const authorization = "Authorization"

// A pattern is an identity whose references are still open.
type pattern struct {
	name                       string
	headers, query, env, basic template.TextMap
}

func (id pattern) refs() []*template.Ref {
	return slices.Concat(id.headers.Refs(), id.query.Refs(), id.env.Refs(), id.basic.Refs())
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
		c.Fields(n, "headers", "query", "env", "basic", "login", "gets", "optional")
		caller := p.caller(c, n)
		if caller != nil {
			p.callers[n.Key()] = caller
		}
		if gets := n.Get("gets"); gets != nil {
			if rejected := p.gets(&c.Checker, n.Key(), gets); caller != nil {
				p.rejected = append(p.rejected, rejected)
			}
		}
	}
}

func readPattern(check *source.Checker, n *source.Node) pattern {
	id := pattern{
		name:    n.Key(),
		headers: template.TextMap{},
		query:   template.ParseTextMap(check, n.Get("query")),
		env:     template.ParseTextMap(check, n.Get("env")),
	}
	for _, member := range check.Map(n.Get("headers")) {
		name := http.CanonicalHeaderKey(member.Key())
		if !httpguts.ValidHeaderFieldName(name) {
			check.Failf(member.KeyPos(), "%q is not a header's name", name)
		} else if id.headers[name] != nil || name == authorization && n.Get("basic").Given() {
			check.Failf(member.KeyPos(), "the header %s is given twice", name)
		}
		id.headers[name] = template.ParseScalar(check, member)
	}
	if basic := n.Get("basic"); check.Fields(basic, "username", "password") {
		check.Need(basic, "username")
		id.basic = template.ParseTextMap(check, basic)
	}
	return id
}

// caller returns nil for an optional identity that must be left out.
func (p *Plan) caller(c *script.Compiler, n *source.Node) *runner.Caller {
	var unset []string
	if c.Bool(n.Get("optional")) {
		// All of it is read even so, so that a slip shows before the variables are set.
		env, lookup := &p.Settings.Env, p.Settings.Env.Lookup
		defer func() { env.Lookup = lookup }()
		env.Lookup = func(name string) (string, bool) {
			value, _ := lookup(name)
			if value == "" && !slices.Contains(unset, name) { // CI gives a withheld secret as empty
				unset = append(unset, name)
			}
			return value, true
		}
	}
	id := readPattern(&c.Checker, n)
	login := p.login(c, n.Get("login"), &id)
	loginLacks := len(unset) > 0
	fixed := p.fixedValues(&c.Checker, id, login.saves)
	if unset != nil {
		if id.name != core.DefaultIdentity {
			p.notes = append(p.notes, fmt.Sprintf("the identity %s was left out; set %s to use it", id.name, strings.Join(unset, " and ")))
			return nil
		}
		p.notes = append(p.notes, "the default identity went without the credentials that need "+strings.Join(unset, " and "))
		id.drop(func(ref *template.Ref) bool {
			return ref.Head == "env" && fixed[ref.Name] == "" || loginLacks && slices.Contains(login.saves, ref.Head)
		})
	}
	fill := func(rest template.Scope) (*core.Identity, error) {
		return p.fill(id, func(ref *template.Ref) (any, error) {
			if value, known := fixed[ref.Name]; known {
				return value, nil
			}
			return rest(ref)
		})
	}
	caller := &runner.Caller{}
	var err error
	if caller.Identity, err = fill(template.Verbatim); err != nil && c.Err() == nil {
		c.Check(n.KeyPos(), err)
	}
	if password, err := id.basic["password"].Text(func(ref *template.Ref) (any, error) { return fixed[ref.Name], nil }); err == nil {
		p.secrets = append(p.secrets, password)
	}
	if login.run != nil && !loginLacks {
		caller.Every, caller.Login, caller.Identity.LogsIn = login.every, login.grants(fill), true
	}
	return caller
}

// fixedValues reads now all that no login gives, so that an unset variable stops
// the run before it starts.
func (p *Plan) fixedValues(check *source.Checker, id pattern, saves []string) map[string]any {
	fixed := map[string]any{}
	for _, ref := range id.refs() {
		value, isVar := ref.Into(p.Settings.Vars[ref.Head])
		switch {
		case slices.Contains(saves, ref.Head):
			continue
		case ref.Head == "env":
			var err error
			value, err = p.Settings.Env.Resolve(ref)
			check.Check(ref.Where, err)
		case !isVar || value == nil:
			check.Failf(ref.Where, "${%s} is neither a var nor saved by the identity's login", ref.Name).
				Hintf("to read the environment, write ${env.%s}", ref.Name).Suggest(ref.Head, saves)
		}
		fixed[ref.Name] = value
	}
	return fixed
}

// drop removes each credential that needs a value which is lacking.
func (id *pattern) drop(lacks func(*template.Ref) bool) {
	for _, m := range []template.TextMap{id.headers, id.query, id.env} {
		maps.DeleteFunc(m, func(_ string, value *template.Value) bool { return slices.ContainsFunc(value.Refs(), lacks) })
	}
	if slices.ContainsFunc(id.basic.Refs(), lacks) {
		id.basic = nil
	}
}

func (p *Plan) fill(id pattern, scope template.Scope) (*core.Identity, error) {
	filled := &core.Identity{Name: id.name}
	var basic map[string]string
	var errs [5]error
	filled.Headers, errs[0] = id.headers.Fill(scope)
	filled.Query, errs[1] = id.query.Fill(scope)
	filled.Env, errs[2] = id.env.Fill(scope)
	if basic, errs[3] = id.basic.Fill(scope); basic != nil && filled.Headers != nil {
		filled.Headers[authorization] = httptarget.BasicAuth(url.UserPassword(basic["username"], basic["password"]))
	}
	for name, value := range filled.Headers {
		// A token that was read from a file often ends in a line break.
		if filled.Headers[name] = strings.TrimSpace(value); !httpguts.ValidHeaderFieldValue(filled.Headers[name]) {
			errs[4] = fmt.Errorf("the header %s of the identity %s holds a line break or a control character", name, id.name)
		}
	}
	if id.name == core.DefaultIdentity {
		filled.Headers = p.withFlagHeaders(filled.Headers)
	}
	return filled, cmp.Or(errs[:]...)
}

// withoutLogin returns as much of an identity as can be filled with no contract and
// no request: to fetch the spec with, or to keep out of an audit's report.
func (p *Plan) withoutLogin(name string) *core.Identity {
	var check source.Checker // readIdentities reports the mistakes
	id := readPattern(&check, p.Settings.Identities.Get(name))
	fixed := p.fixedValues(&check, id, nil)
	id.drop(func(ref *template.Ref) bool { return fixed[ref.Name] == nil || fixed[ref.Name] == "" })
	id.name = name
	filled, _ := p.fill(id, func(ref *template.Ref) (any, error) { return fixed[ref.Name], nil })
	return filled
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
			all[authorization] = httptarget.BasicAuth(u.User)
		}
	}
	for name, value := range headers {
		all[http.CanonicalHeaderKey(name)] = value
	}
	for _, header := range p.Settings.Headers {
		name, value := config.SplitHeader(header)
		all[name] = value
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
