package script

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/jsonv"
	"github.com/conform/conform/internal/source"
	"github.com/conform/conform/internal/template"
)

// foreignReference is a reference as other tools write it: $id, $.id, {id} or {{id}}.
var foreignReference = regexp.MustCompile(`^(?:\$\.?([\w.-]+)|\{\{? ?([\w.-]+) ?\}\}?)$`)

func isReference(value any) bool {
	text, _ := value.(string)
	return strings.Contains(text, "${")
}

// bind checks references against what is known so far, and returns the rest.
func (b *builder) bind(refs []*template.Ref) (unknown []*template.Ref) {
	for _, ref := range refs {
		_, isVar := b.vars[ref.Head]
		switch {
		case ref.Head == "env":
			value, err := b.Env.Resolve(ref)
			if b.Check(ref.Where, err); b.env == nil {
				b.env = map[string]any{}
			}
			b.env[ref.Name] = value
		case ref.Head == "row" && b.table == nil:
			b.Failf(ref.Where, `${%s} needs "each"`, ref.Name).Hintf("give the case a list of rows under each")
		case ref.Head == "row" && len(ref.Tail) > 0:
			b.needField(ref)
		case template.IsBuiltIn(ref.Head):
			if len(ref.Tail) > 0 {
				b.Failf(ref.Where, "${%s} has no fields", ref.Head).Hintf("write ${%s}.%s", ref.Head, strings.Join(ref.Tail, "."))
			}
		case !isVar && !slices.Contains(b.saves, ref.Head):
			unknown = append(unknown, ref)
		}
	}
	return unknown
}

// explain tells a var that was not given, which skips the case, from a slip.
func (b *builder) explain(unknown, used []*template.Ref) {
	unused := slices.DeleteFunc(slices.Clone(b.saves), func(name string) bool {
		return slices.ContainsFunc(used, func(ref *template.Ref) bool { return ref.Head == name })
	})
	for _, ref := range unknown {
		builtIn := []string{"unique", "uuid", "tmp"}
		if len(ref.Tail) > 0 {
			builtIn = []string{"env", "row"}
		}
		near := cmp.Or(core.Nearest(ref.Head, unused), slip(ref.Head, slices.Concat(b.saves, jsonv.Keys(b.vars), builtIn)))
		switch lower := strings.ToLower(ref.Head); {
		case slices.Contains(b.saves, ref.Head):
			b.Failf(ref.Where, "${%s} is used before the step that saves it", ref.Head).Hintf("a value is saved once its step has been answered")
			continue
		case near != "":
			near = strings.Join(append([]string{near}, ref.Tail...), ".")
		case b.hasField(ref.Head):
			near = "row." + ref.Name
		case lower == "uniq":
			near = "unique"
		case len(ref.Tail) > 0 && lower == "rows":
			near = "row." + strings.Join(ref.Tail, ".")
		default:
			b.missing = cmp.Or(b.missing, ref)
			continue
		}
		b.Failf(ref.Where, "${%s} is neither saved nor a var", ref.Head).Hintf("did you mean ${%s}?", near)
	}
}

func (b *builder) hasField(name string) bool {
	if b.table == nil || len(b.table.rows) == 0 {
		return false
	}
	first, _ := b.table.rows[0].value(template.Verbatim) // checkRows reports a bad row
	_, found := jsonv.Location{{Name: name}}.Get(first)
	return found
}

// slip returns the known name that a name was surely meant to be. It is stricter
// than core.Nearest, since names that a user may leave out come in families:
// agent and agents, userA and userB, or id and uid are no slips for each other.
func slip(name string, known []string) string {
	const shortest = 5 // a shorter name with a wrong letter is as likely another name
	a := core.PlainName(name)
	for _, candidate := range known {
		b := core.PlainName(candidate)
		same := 0
		for same < min(len(a), len(b)) && a[same] == b[same] {
			same++
		}
		swapped := len(a) == len(b) && same+1 < len(a) && a[same] == b[same+1] && a[same+1] == b[same] && a[same+2:] == b[same+2:]
		inside := len(b) >= shortest && same > 0 && same < max(len(a), len(b))-1 && !strings.ContainsAny(name+candidate, "0123456789")
		if a == b || swapped || inside && len(a) != len(b) && levenshtein.ComputeDistance(a, b) == 1 {
			return candidate
		}
	}
	return ""
}

// checkNotation refuses a saved value in another tool's notation where it names a
// resource. It would be sent as it is, and a step that expects "not found" would pass.
func (b *builder) checkNotation(text string, where core.Pos) {
	match := foreignReference.FindStringSubmatch(text)
	if match == nil {
		return
	}
	name := match[1] + match[2]
	if head, _, _ := strings.Cut(name, "."); slices.Contains(b.saves, head) || head == "row" && b.table != nil {
		b.Failf(where, "%q would be sent as it is written", text).Hintf("a reference looks like ${%s}", name)
	}
}

// checkIdentity refuses a slip for an identity, which would only skip the case.
func (b *builder) checkIdentity(as *source.Node) {
	if !slices.Contains(b.Identities, as.Text()) {
		if near := slip(as.Text(), b.Identities); near != "" {
			b.Failf(as.Pos(), "unknown identity %q", as.Text()).Hintf("did you mean %q?", near)
		}
	}
}

// checkKeys is Fields, with a hint for a key that belongs one level away.
func (b *builder) checkKeys(n *source.Node, known []string) {
	for _, member := range b.Map(n) {
		if key := member.Key(); !slices.Contains(known, key) {
			mistake := b.Failf(member.KeyPos(), "unknown key %q", key).Suggest(key, known)
			switch within := n.Key(); {
			case within != "" && (strings.HasPrefix(key, "$") || key == "body" || key == "json"):
				mistake.Hintf("a body is checked by paths, as in equal: {$.state: open}")
			case within == "" && (slices.Contains(expectKeys, key) || key == "tally"):
				mistake.Hintf(`it goes under "expect"`)
			case within == "" && (key == "query" || key == "path"):
				mistake.Hintf(`an operation's parameters all go under "params"`)
			case within != "" && slices.Contains(stepKeys, key):
				mistake.Hintf("it goes beside %q, not under it", within)
			}
		}
	}
}
