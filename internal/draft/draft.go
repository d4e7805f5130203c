// Package draft writes a first contract, settings and suite from a spec and
// from a few reads of the server.
//
// A draft must raise no false alarm, and must not make a promise of a bug. So it
// demands only what the spec states or, where the spec is silent, the outline that
// every error seen had. All that is merely likely is offered in comments.
package draft

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/conform/conform/internal/config"
	"github.com/conform/conform/internal/contract"
	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/plan"
	"github.com/conform/conform/internal/refs"
	"github.com/conform/conform/internal/source"
)

// The files of a draft.
const (
	ContractFile = "contract.yaml"
	ConfigFile   = "conform.yaml"
	SuiteFile    = "suites/smoke.yaml"
)

// A File is one file of a draft.
type File struct {
	Name    string
	Summary string
	Text    []byte
}

// A Draft is the files of a new project, and what their user should know.
type Draft struct {
	Files     []File
	Notes     []string
	Variables []string // those of the environment that the settings read
}

type drafter struct {
	*shaper
	plan        *plan.Plan
	settings    *config.Settings
	contract    *contract.Contract
	environment []string

	operations []*operation
	seen       []*sighting
	notes      []string
}

// Make drafts a project for the spec that completed settings name, and observes
// the server if they name one. environment is in the form of os.Environ.
func Make(ctx context.Context, s *config.Settings, environment []string) (*Draft, error) {
	// An identity could log in, which is a write; a contract is what is being drafted.
	s.Identities, s.Contract, s.Suites, s.NoProbes, s.Write, s.Retries = nil, "", []string{}, true, false, 0
	s.CLI, s.MCP, s.Baseline = nil, nil, ""
	p, err := plan.Load(ctx, s, []core.Surface{core.HTTP})
	if err != nil {
		return nil, err
	}
	if p.Contract.Spec.Root == nil {
		return nil, core.Mistakef(core.Pos{}, "no spec is named, and there is no openapi.yaml").Hintf("give --spec FILE, or --spec URL")
	}
	d := &drafter{
		shaper: &shaper{refs: p.Contract.Spec.Refs, known: map[shapeKey]shape{}},
		plan:   p, settings: s, contract: p.Contract, environment: environment,
	}
	if d.readOperations(); s.URL != "" {
		d.look(ctx)
	}
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	files, id := d.contractFiles(), d.draftIdentity()
	files = append(files,
		File{Name: ConfigFile, Summary: "where the server is, and who is calling", Text: d.config(id, files)},
		File{Name: SuiteFile, Summary: "a first suite, which only reads", Text: d.suite()})
	return &Draft{Files: files, Notes: d.notes, Variables: distinct(id.variables)}, nil
}

// look observes the server. If the API is not at the root that was named, but at
// the spec's base path on that server, the draft goes on from there.
func (d *drafter) look(ctx context.Context) {
	var err error
	s, named := d.settings, d.settings.URL
	if d.seen, err = d.observe(ctx); err != nil {
		d.notes = append(d.notes, fmt.Sprintf("the draft has little or nothing from the server: %v", err))
		return
	}
	u, _ := url.Parse(named) // the settings are checked
	if findsAPI(d.seen) || strings.Trim(u.Path, "/") != "" || d.basePath() == "" {
		return
	}
	s.URL = u.JoinPath(d.basePath()).String()
	if seen, err := d.observe(ctx); err == nil && findsAPI(seen) {
		d.seen, d.notes = seen, append(d.notes, "the API answers under the spec's base path "+d.basePath()+", so the url includes it")
		return
	}
	s.URL = named
}

func (d *drafter) contractFiles() []File {
	header := prose("What the API promises beyond its spec, drafted by conform init. It demands only what is sure. " +
		"Each setting that is commented out would check more, once you know that it is true.")
	name := ContractFile
	if source.SamePath(name, d.settings.Spec) {
		name = "x-conform.yaml"
	}
	if len(d.contract.Files) > 0 { // a contract file replaces the spec's block, which must not be lost
		if refs.IsURL(d.settings.Spec) {
			d.notes = append(d.notes, "the spec has its own x-conform block, so no contract is drafted")
			return nil
		}
		text := document(prose("The spec has its own x-conform block. Keys that you add here are laid over it."), lines{"extends: " + quote(d.settings.Spec)})
		return []File{{Name: name, Summary: "extends the spec's own x-conform block", Text: text}}
	}
	e := d.draftEnvelope()
	codes := d.draftCodes(e).lines(e)
	keys, idempotent := d.idempotency(e)
	summary := "no error envelope is sure enough to demand"
	if e.active() && e.declared != nil {
		summary = "the error envelope, from the spec"
	} else if e.active() {
		summary = "the error envelope, from the server's answers"
	}
	if len(idempotent) > 0 {
		summary += "; " + core.Count(len(idempotent), "idempotent operation")
	}
	return []File{{Name: name, Summary: summary, Text: document(header, e.lines(), codes, d.answers(e), keys, d.operationLines(e, idempotent))}}
}

// find returns the drafter's view of an operation, or nil.
func (d *drafter) find(described *contract.Operation) *operation {
	if i := slices.IndexFunc(d.operations, func(op *operation) bool { return op.Operation == described }); i >= 0 {
		return d.operations[i]
	}
	return nil
}
