package template

import (
	"crypto/rand"
	"strings"

	"github.com/google/uuid"

	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/source"
)

// An UnsetError is the error of a reference that has no value.
type UnsetError struct{ Ref *Ref }

func (e *UnsetError) Error() string { return "${" + e.Ref.Name + "} has no value" }

// Unset returns an UnsetError.
func Unset(ref *Ref) error { return &UnsetError{ref} }

// IsBuiltIn reports whether a name is one that conform itself gives a value.
func IsBuiltIn(name string) bool {
	return name == "env" || name == "row" || name == "tmp" || name == "unique" || name == "uuid"
}

// CheckName refuses a name that a var or a saved value cannot have.
func CheckName(name string) error {
	if IsBuiltIn(name) {
		return core.Mistakef(core.Pos{}, "%q is built in, so nothing else can have that name", name).Hintf("choose another")
	}
	if !validName.MatchString(name) || strings.Contains(name, ".") {
		return core.Mistakef(core.Pos{}, "%q cannot be a name", name).Hintf("a name is a letter and then letters, digits, _ or -")
	}
	return nil
}

// UUID returns a value for ${uuid}.
func UUID() string { return uuid.NewString() }

// Unique returns a value for ${unique}. It fits most rules for names: short,
// lower-case letters and digits, and a letter first.
func Unique() string { return "u" + strings.ToLower(rand.Text()[:11]) }

// Verbatim is the scope that leaves each reference as it was written. It shows
// the shape of a value before the run.
func Verbatim(ref *Ref) (any, error) { return "${" + ref.Name + "}", nil }

// An Env reads ${env.NAME}, and remembers what it gave out: a value that the
// user kept out of the files should stay out of the reports.
type Env struct {
	Lookup func(name string) (string, bool)
	Read   map[string]string
}

// Resolve is the Scope of a file in which only the environment can be read.
func (e *Env) Resolve(ref *Ref) (any, error) {
	if ref.Head != "env" || len(ref.Tail) != 1 {
		return nil, core.Mistakef(ref.Where, "${%s} cannot be used here", ref.Name).Hintf("only ${env.NAME} can")
	}
	name := ref.Tail[0]
	value, set := e.Lookup(name)
	if !set {
		return nil, core.Mistakef(ref.Where, "the environment variable %s is not set", name).Hintf("export %s before the run", name)
	}
	if e.Read == nil {
		e.Read = map[string]string{}
	}
	e.Read[name] = value
	return value, nil
}

// Vars reads a map of vars, whose values may read the environment.
func (e *Env) Vars(check *source.Checker, n *source.Node) map[string]any {
	vars := map[string]any{}
	for _, member := range check.Map(n) {
		check.Check(member.KeyPos(), CheckName(member.Key()))
		vars[member.Key()] = e.Value(check, member)
	}
	return vars
}

// Value reads a value that may read the environment.
func (e *Env) Value(check *source.Checker, n *source.Node) any {
	value, err := Parse(check, n).Fill(e.Resolve)
	check.Check(n.Pos(), err)
	return value
}
