package draft

import (
	"net/url"
	"path/filepath"
	"slices"

	"github.com/conform/conform/internal/refs"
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

func file(name string) string { return quote(literal(filepath.ToSlash(name))) }

func (d *drafter) config(id *identity, withContract bool) []byte {
	s := d.settings
	inputs := lines{"spec: " + file(s.Spec)}
	if _, whole := withoutSecrets(s.Spec); refs.IsURL(s.Spec) && !whole {
		inputs = lines{remarked("spec: "+quote(d.typed(id, "spec", s.Spec)), "the URL holds a secret")}
	}
	if withContract {
		inputs = append(inputs, "contract: "+ContractFile)
	}
	suites := []string{"suites"}
	if beside := source.Beside(s.Spec, "suites"); !refs.IsURL(s.Spec) && !sameFolder(beside, "suites") && source.Exists(s.Files, beside) {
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

func sameFolder(a, b string) bool {
	a, _ = filepath.Abs(a) // without a working folder, nothing could be written either
	b, _ = filepath.Abs(b)
	return a == b
}

func (d *drafter) server() lines {
	s := d.settings
	address, _ := withoutSecrets(s.URL)
	block := lines{"url: " + quote(literal(address))}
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
