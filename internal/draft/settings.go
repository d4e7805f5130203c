package draft

import (
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/conform/conform/internal/refs"
	"github.com/conform/conform/internal/secret"
	"github.com/conform/conform/internal/source"
)

// withoutSecrets returns a URL that can stand in a file, and whether that is all of it.
func withoutSecrets(address string) (_ string, whole bool) {
	u, err := url.Parse(address)
	if err != nil {
		return "", false
	}
	query := u.Query()
	whole, u.User, u.Fragment = u.User == nil, nil, ""
	for name, values := range query {
		if mayBeSecret(name, values) {
			query.Del(name)
			whole, u.RawQuery = false, query.Encode()
		}
	}
	return u.String(), whole
}

// address returns a URL as a scalar. Some APIs take a key in the path, which only
// the variable that it came from gives away.
func (d *drafter) address(text string) string {
	text = literal(text)
	for _, entry := range d.environment {
		name, value, _ := strings.Cut(entry, "=")
		if len(value) >= secret.Distinct && secret.NamesCredential(name) && variableName().MatchString(name) {
			text = strings.ReplaceAll(text, value, "${env."+name+"}")
		}
	}
	return quote(text)
}

func file(name string) string { return quote(literal(filepath.ToSlash(name))) }

func (d *drafter) config(id *identity, contracts []File) []byte {
	s := d.settings
	inputs := lines{"spec: " + file(s.Spec)}
	if _, whole := withoutSecrets(s.Spec); refs.IsURL(s.Spec) && !whole {
		inputs = lines{remarked("spec: "+quote(d.typed(id, "spec", s.Spec)), "the URL holds a secret")}
	} else if refs.IsURL(s.Spec) {
		inputs = lines{"spec: " + d.address(s.Spec)}
	}
	for _, contract := range contracts {
		inputs = append(inputs, "contract: "+contract.Name)
	}
	suites := []string{"suites"}
	if beside := source.Beside(s.Spec, "suites"); !refs.IsURL(s.Spec) && !source.SamePath(beside, "suites") && source.Exists(s.Files, beside) {
		suites = append(suites, file(beside))
	}
	return document(
		prose("How to run the checks, drafted by conform init. Each long flag of conform run is a key here, and a flag wins."),
		append(inputs, "suites: "+flow(suites)),
		d.server(),
		append(prose("Probes only read. This lets them also create, change and delete things of their own."), "# write: true"),
		id.lines(),
		d.params())
}

func (d *drafter) server() lines {
	s := d.settings
	address, _ := withoutSecrets(s.URL)
	block := lines{"url: " + d.address(address)}
	if s.URL == "" { // the spec's own servers may be production, so they are only named
		block = append(prose("The server to test, with its base path. Set it here, or give --url."),
			"# url: "+quote(literal("http://localhost:8080"+d.basePath())))
	}
	for _, setting := range [][2]string{{"cacert", s.CACert}, {"cert", s.Cert}, {"key", s.Key}} {
		if setting[1] != "" {
			block = append(block, setting[0]+": "+file(setting[1]))
		}
	}
	return block
}

// basePath returns the path of the spec's first server.
func (d *drafter) basePath() string {
	for _, server := range d.contract.Spec.Servers() {
		if path := server.EscapedPath(); path == "" || path[0] == '/' {
			return path
		}
	}
	return ""
}

func (d *drafter) params() lines {
	const most = 8
	var rows lines
	for _, op := range d.reads() {
		for _, name := range op.Template.Names() {
			if row := quote(literal(name)) + ": an-id"; isUsable(name) && !slices.Contains(rows, row) && len(rows) < most {
				rows = append(rows, row)
			}
		}
	}
	if rows == nil {
		return nil
	}
	return append(prose("Ids of things that exist, where probes cannot find one in a listing. They are only read."), rows.under("params").offered()...)
}
