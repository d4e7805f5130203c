package lint

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/conform/conform/internal/source"
)

var (
	wrongType   = regexp.MustCompile(`cannot unmarshal (\w+).* field (?:[^. ]*\.)?([^. ]+)\S* of type (\S+)`)
	extraFields = regexp.MustCompile(`^extra sibling fields: \[(.*)\]$`)
)

// complain words one of kin-openapi's complaints for someone who knows no Go, and
// points at the member that it is about where it names one.
func (w *walker) complain(o object, complaint error) {
	text := complaint.Error()
	if match := wrongType.FindStringSubmatch(text); match != nil {
		member := o.Get(match[2])
		w.warnf(cmp.Or(member, o.Node).KeyPos(), "%s: %q %s", o.kind, match[2], mismatch(member, match[1], match[3]))
	} else if match := extraFields.FindStringSubmatch(text); match != nil {
		for name := range strings.FieldsSeq(match[1]) {
			w.warnf(cmp.Or(o.Get(name), o.Node).KeyPos(), "%s: unknown field %q", o.kind, name)
		}
	} else {
		w.warnf(o.KeyPos(), "%s: %s", o.kind, text)
	}
}

func mismatch(member *source.Node, got, goType string) string {
	want, simple := map[string]string{"string": "text", "bool": "true or false", "float64": "a number", "uint64": "a whole number from 0"}[goType]
	switch {
	case strings.HasPrefix(goType, "[]") && member.Kind() != source.List:
		return "must be a list"
	case simple && member.Kind() < source.List:
		return "must be " + want
	}
	return "is or holds a value of the wrong type (" + got + ")"
}
