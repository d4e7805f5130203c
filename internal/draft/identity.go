package draft

import (
	"cmp"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/conform/conform/internal/config"
	"github.com/conform/conform/internal/jsonv"
	"github.com/conform/conform/internal/secret"
	"github.com/conform/conform/internal/source"
	"github.com/conform/conform/internal/spec"
)

const authorization = "Authorization"

// An identity is the drafted default identity. Its values are templates.
type identity struct {
	headers, query map[string]string
	basic, login   lines
	offers         lines
	variables      []string
}

var (
	notInVariable = pattern(`[^A-Z0-9]+`)
	wordStart     = pattern(`([a-z0-9])([A-Z])`)
	variableName  = pattern(`^[A-Za-z]\w*$`)
	publicHeader  = pattern(`(?i)^(accept.*|content-type|user-agent|host|.*version)$`)
)

func isHeaderName(name string) bool { return httpguts.ValidHeaderFieldName(name) && isUsable(name) }

// read returns a reference to a new variable. The prefix keeps a name in a spec from
// reaching a secret that the user's environment holds for something else.
func (id *identity) read(name string) string {
	name = notInVariable().ReplaceAllString(strings.ToUpper(wordStart().ReplaceAllString(name, "${1}_$2")), "_")
	base := "CONFORM_" + cmp.Or(strings.TrimPrefix(strings.Trim(name, "_"), "X_"), "KEY")
	name = base
	for n := 2; slices.Contains(id.variables, name); n++ {
		name = base + "_" + strconv.Itoa(n)
	}
	id.variables = append(id.variables, name)
	return "${env." + name + "}"
}

// typed returns a reference in place of a secret from the command line: to the
// variable that the shell took it from or, if none has it, to a new one.
func (d *drafter) typed(id *identity, name, value string) string {
	var holders []string
	for _, entry := range d.environment {
		if holder, held, _ := strings.Cut(entry, "="); held == value && variableName().MatchString(holder) &&
			(len(value) >= secret.Distinct || value != "" && secret.NamesCredential(holder)) {
			holders = append(holders, holder)
		}
	}
	if holders == nil {
		return id.read(name)
	}
	id.variables = append(id.variables, slices.Min(holders))
	return "${env." + slices.Min(holders) + "}"
}

func (id *identity) signsWith(username, password string) {
	id.basic = lines{"basic: {username: " + quote(username) + ", password: " + quote(password) + "}"}
}

func (id *identity) has(header string) bool {
	return id.headers[header] != "" || header == authorization && id.basic != nil
}

// mayBeSecret reports whether a parameter of a URL must stay out of a file.
func mayBeSecret(name string, values []string) bool {
	const long = 16
	return secret.NamesCredential(name) || name == "sig" || slices.ContainsFunc(values, func(value string) bool { return len(value) >= long })
}

func (d *drafter) draftIdentity() *identity {
	id := &identity{headers: map[string]string{}, query: map[string]string{}}
	for _, header := range d.settings.Headers {
		name, value := config.SplitHeader(header)
		switch scheme, token, _ := strings.Cut(value, " "); {
		case publicHeader().MatchString(name) && !secret.NamesCredential(name):
			id.headers[name] = literal(value)
		case name == authorization && slices.Contains([]string{"bearer", "basic", "token"}, strings.ToLower(scheme)):
			id.headers[name] = scheme + " " + d.typed(id, "token", strings.TrimSpace(token))
		default:
			id.headers[name] = d.typed(id, name, value)
		}
	}
	if u, err := url.Parse(d.settings.URL); err == nil {
		if password, _ := u.User.Password(); u.User != nil && !id.has(authorization) {
			id.signsWith(d.typed(id, "username", u.User.Username()), d.typed(id, "password", password))
		}
		for _, name := range jsonv.Keys(u.Query()) {
			if mayBeSecret(name, u.Query()[name]) {
				id.query[name] = d.typed(id, name, u.Query().Get(name))
			}
		}
	}
	schemes := d.schemes()
	for _, scheme := range schemes {
		d.present(id, scheme)
	}
	if schemes == nil && len(id.variables) == 0 && (d.turnedAway() || d.loginOperation() != nil) {
		d.bearer(id, nil)
	}
	return id
}

func (d *drafter) turnedAway() bool {
	return slices.ContainsFunc(d.seen, func(s *sighting) bool { return s.status == http.StatusUnauthorized })
}

// schemes returns the security schemes, the most used first. In a spec that has
// none, required headers that are named like credentials stand in for them.
func (d *drafter) schemes() []*source.Node {
	root := d.contract.Spec.Root
	uses := map[string]int{}
	for _, op := range d.operations {
		for _, requirement := range cmp.Or(op.node.Get("security"), root.Get("security")).Kids() {
			for name := range requirement.Members() {
				uses[name]++
			}
		}
	}
	written := slices.Clone(cmp.Or(root.Get("securityDefinitions"), root.Get("components").Get("securitySchemes")).Kids())
	slices.SortStableFunc(written, func(a, b *source.Node) int { return uses[b.Key()] - uses[a.Key()] })
	var schemes []*source.Node
	for _, n := range written {
		if uses[n.Key()] > 0 || len(uses) == 0 {
			schemes = append(schemes, d.follow(n))
		}
	}
	for i := 0; written == nil && i < len(d.operations); i++ {
		for _, p := range d.operations[i].model.Params {
			if p.In == spec.InHeader && p.Required && secret.NamesCredential(p.Name) {
				if uses[p.Name]++; uses[p.Name] == (len(d.operations)+1)/2 {
					schemes = append(schemes, source.FromValue(map[string]any{"type": "apiKey", "in": p.In, "name": p.Name}, p.Where))
				}
			}
		}
	}
	return schemes
}

// present adds a scheme's credential, unless its place is taken.
func (d *drafter) present(id *identity, scheme *source.Node) {
	kind, in, name := scheme.Get("type").Text(), scheme.Get("in").Text(), scheme.Get("name").Text()
	if kind == "http" {
		kind = strings.ToLower(scheme.Get("scheme").Text())
	}
	header := http.CanonicalHeaderKey(name)
	switch {
	case kind == "mutualTLS":
		id.offers = append(id.offers, prose("The spec also asks for a client certificate: name its files with the keys cert and key.")...)
	case kind == "apiKey" && in == spec.InQuery && name != "" && isUsable(name) && id.query[name] == "":
		id.query[name] = id.read(name)
	case kind == "apiKey" && in == spec.InCookie && isHeaderName(name) && !id.has("Cookie"):
		if !d.logInForCookies(id) {
			id.headers["Cookie"] = name + "=" + id.read(name)
		}
	case kind == "apiKey" && in == spec.InHeader && isHeaderName(name) && !id.has(header):
		id.headers[header] = id.read(name)
	case kind == "apiKey" || id.has(authorization):
	case kind == "basic":
		id.signsWith(id.read("username"), id.read("password"))
	case kind == "bearer" || kind == "oauth2" || kind == "openIdConnect":
		d.bearer(id, scheme)
	case isHeaderName(kind):
		id.headers[authorization] = id.read(authorization)
	}
}

func (id *identity) lines() lines {
	entries := func(values map[string]string) (out lines) {
		for _, name := range jsonv.Keys(values) {
			out = append(out, quote(name)+": "+quote(values[name]))
		}
		return out
	}
	body := slices.Concat(id.login, id.basic, entries(id.headers).under("headers"), entries(id.query).under("query"))
	if len(body) == 0 {
		example := lines{`headers: {Authorization: "Bearer ${env.CONFORM_TOKEN}"}`}.under("default").under("identities")
		return slices.Concat(prose("Who is calling, if the API needs to know."), example.offered(), id.offers)
	}
	if id.variables != nil {
		body = append(lines{remarked("optional: true", "goes without what is unset; remove this to make that an error")}, body...)
	}
	return append(prose("Who is calling. Secrets stay in environment variables, and out of reports."),
		append(body, id.offers...).under("default").under("identities")...)
}
