package draft

import (
	"cmp"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/conform/conform/internal/jsonv"
	"github.com/conform/conform/internal/source"
	"github.com/conform/conform/internal/spec"
)

// bearer drafts the way to a bearer token: an OAuth2 grant, an operation that
// logs in, or else a variable that holds one.
func (d *drafter) bearer(id *identity, scheme *source.Node) {
	if id.login == nil {
		id.login = d.tokenLogin(id, scheme).under("login")
		if id.login != nil {
			id.headers[authorization] = "Bearer ${token}"
			return
		}
	}
	id.headers[authorization] = "Bearer " + id.read("token")
}

// flowOf returns an OAuth2 flow by its names in OpenAPI 3 and in Swagger 2.
func flowOf(scheme *source.Node, name, olderName string) *source.Node {
	if scheme.Get("flow").Text() == olderName {
		return scheme
	}
	return scheme.Get("flows").Get(name)
}

func (d *drafter) tokenLogin(id *identity, scheme *source.Node) lines {
	if grant := flowOf(scheme, "clientCredentials", "application"); grant.Get("tokenUrl").Text() != "" {
		if path, ours := d.belowBase(grant.Get("tokenUrl").Text()); ours {
			return clientCredentials(id, path, grant)
		}
		id.offers = slices.Concat(id.offers,
			prose("To fetch the token instead, check where this sends the secret, switch it on, and remove the Authorization header."),
			clientCredentials(&identity{}, grant.Get("tokenUrl").Text(), grant).under("login").offered())
	}
	if grant := flowOf(scheme, "password", "password"); grant.Get("tokenUrl").Text() != "" {
		if path, ours := d.belowBase(grant.Get("tokenUrl").Text()); ours {
			return d.passwordGrant(id, path, grant)
		}
	}
	op := d.loginOperation()
	if op == nil {
		return nil
	}
	token := best(spots(d.success(op, 2)), func(s *spot) int {
		if s.sure = false; s.is("string") {
			return 10 * (1 + slices.Index([]string{"jwt", "sessiontoken", "authtoken", "access", "token", "accesstoken"}, s.name))
		}
		return 0
	})
	if token == nil {
		id.offers = slices.Concat(id.offers,
			prose(`To log in instead, say where the answer has the token, switch this on, and send "Bearer ${token}".`),
			d.loginStep(&identity{}, op, "$.token").under("login").offered())
		return nil
	}
	return d.loginStep(id, op, token.path())
}

// belowBase returns a URL of the spec as a path below the target's base URL. A
// secret is never drafted to go anywhere else, since the user did not name that place.
func (d *drafter) belowBase(address string) (path string, ok bool) {
	u, err := url.Parse(address)
	if err != nil || u.RawQuery != "" || u.Opaque != "" || strings.Contains(u.Path, "..") {
		return "", false
	}
	path = "/" + strings.TrimLeft(strings.TrimPrefix(u.EscapedPath(), "./"), "/")
	bases := d.contract.Spec.Servers()
	if base, err := url.Parse(d.settings.URL); err == nil && base.Host != "" {
		bases = append([]*url.URL{base}, bases...)
	}
	if u.Host == "" && (!strings.HasPrefix(u.Path, "/") || d.contract.Match(http.MethodPost, path) != nil) {
		return path, true
	}
	for i, base := range bases {
		rest, below := strings.CutPrefix(path, strings.TrimRight(base.EscapedPath(), "/")+"/")
		named := i == 0 && d.settings.URL != ""
		if below && (u.Host == "" || u.Host == base.Host && (named || d.contract.Match(http.MethodPost, "/"+rest) != nil)) {
			return "/" + rest, true
		}
	}
	return path, u.Host == "" && len(bases) == 0
}

func scopesOf(grant *source.Node) []string {
	const most = 20
	var scopes []string
	for name := range grant.Get("scopes").Members() {
		scopes = append(scopes, literal(name))
	}
	return scopes[:min(most, len(scopes))]
}

func clientCredentials(id *identity, tokenURL string, grant *source.Node) lines {
	block := lines{"tokenUrl: " + quote(literal(tokenURL)), "clientId: " + quote(id.read("client id")), "clientSecret: " + quote(id.read("client secret"))}
	scopes := scopesOf(grant)
	for i, scope := range scopes {
		scopes[i] = quote(scope)
	}
	if len(scopes) > 0 {
		block = append(block, remarked("# scopes: "+flow(scopes), "those that the client has been granted"))
	}
	return block.under("oauth2")
}

// passwordGrant drafts the request of RFC 6749 §4.3.2.
func (d *drafter) passwordGrant(id *identity, path string, grant *source.Node) lines {
	body := lines{"grant_type: password", "username: " + quote(id.read("username")), "password: " + quote(id.read("password"))}
	if scopes := scopesOf(grant); len(scopes) > 0 {
		body = append(body, "# scope: "+quote(strings.Join(scopes, " ")))
	}
	request := slices.Concat(lines{"method: POST", "path: " + quote(literal(path)), "headers: {Content-Type: " + spec.Form + "}"}, body.under("body")).under("http")
	if op := d.find(d.contract.Match(http.MethodPost, path)); op != nil && op.takesOnlyBody() {
		request = append(lines{"call: " + quote(op.key)}, body.under("body")...)
	}
	return append(request, "save: {token: $.access_token}").item().under("steps")
}

func (op *operation) takesOnlyBody() bool {
	ids, others := op.needs()
	return ids == nil && others == nil && op.model.Body != nil && op.Flaw() == nil
}

var (
	loginWord    = pattern(`^(login|logon|signin|authenticate|authentication|auth|sessions?|tokens?|accesstoken|jwt)$`)
	passwordName = pattern(`^(password|passwd|pass|pwd)$`)
	userName     = pattern(`^(username|user|login|email|identifier)$`)
)

// loginOperation returns the POST that takes a password to log in, or nil.
func (d *drafter) loginOperation() *operation {
	for _, op := range d.operations {
		if op.Method == http.MethodPost && loginWord().MatchString(op.lastSegment()) && op.takesOnlyBody() && d.loginFields(op) != nil {
			return op
		}
	}
	return nil
}

// loginFields returns the fields to log in with: a user, a password, and whatever
// else is required. It returns none if they cannot all come from variables.
func (d *drafter) loginFields(op *operation) []string {
	body := d.shape(d.bodySchema(op), 1)
	var user, password string
	var others []string
	for _, name := range slices.Backward(jsonv.Keys(body.fields)) { // so that username comes before email
		switch {
		case !body.fields[name].is("string") || !isUsable(name):
			if body.required[name] {
				return nil
			}
		case password == "" && passwordName().MatchString(plain(name)):
			password = name
		case user == "" && userName().MatchString(plain(name)):
			user = name
		case body.required[name]:
			others = append(others, name)
		}
	}
	if password == "" {
		return nil
	}
	return distinct(append([]string{cmp.Or(user, password), password}, others...))
}

func (d *drafter) loginStep(id *identity, op *operation, tokenAt string) lines {
	var body lines
	for _, name := range d.loginFields(op) {
		var value string
		if values := d.shape(d.bodySchema(op), 1).fields[name].values; len(values) == 1 {
			value = literal(values[0])
		} else {
			value = id.read(name)
		}
		body = append(body, quote(literal(name))+": "+quote(value))
	}
	step := append(lines{"call: " + quote(op.key)}, body.under("body")...)
	if tokenAt != "" {
		step = append(step, "save: {token: "+quote(literal(tokenAt))+"}")
	}
	return step.item().under("steps")
}

// logInForCookies drafts a login whose answer sets the session's cookie, if there is one.
func (d *drafter) logInForCookies(id *identity) bool {
	op := d.loginOperation()
	if op == nil || id.login != nil {
		return false
	}
	id.login, id.headers["Cookie"] = d.loginStep(id, op, "").under("login"), "${cookies}"
	return true
}
