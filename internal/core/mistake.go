package core

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// A Mistake is a flaw in what the user gave us, with the fix if we know it.
type Mistake struct {
	Where   Pos
	Message string
	Hint    string
}

// Mistakef returns a Mistake at a position, which may be nowhere.
func Mistakef(where Pos, format string, args ...any) *Mistake {
	return &Mistake{Where: where, Message: fmt.Sprintf(format, args...)}
}

func (m *Mistake) Error() string {
	if m.Where.File == nil {
		return m.Message
	}
	return m.Where.String() + ": " + m.Message
}

// Mistakes returns each error that errors.Join has put into one, as a Mistake.
func Mistakes(err error) []*Mistake {
	if joined, ok := err.(interface{ Unwrap() []error }); ok { // a wrapped join is one message
		var all []*Mistake
		for _, part := range joined.Unwrap() {
			all = append(all, Mistakes(part)...)
		}
		return all
	}
	worded := &Mistake{Message: err.Error()}
	if inner, ok := errors.AsType[*Mistake](err); ok {
		worded.Hint = inner.Hint
	}
	return []*Mistake{worded}
}

// Hintf sets the hint.
func (m *Mistake) Hintf(format string, args ...any) *Mistake {
	m.Hint = fmt.Sprintf(format, args...)
	return m
}

// Suggest hints at the known word that was probably meant, or else lists some.
func (m *Mistake) Suggest(word string, known []string) *Mistake {
	const listed = 16
	switch near := Nearest(word, known); {
	case near != "":
		return m.Hintf("did you mean %q?", near)
	case len(known) > listed:
		return m.Hintf("use one of %s, ...", strings.Join(known[:listed], ", "))
	case len(known) > 0:
		return m.Hintf("use %s", Either(known))
	}
	return m
}

// Nearest returns the known word that word looks like a slip for, if any.
func Nearest(word string, known []string) string {
	nearest, least := "", max(2, len(word)/4)+1
	for _, candidate := range known {
		if len(word) > len(candidate)+least {
			continue
		}
		distance := levenshtein.ComputeDistance(strings.ToLower(word), strings.ToLower(candidate))
		if distance == 2 && slices.Equal(letters(word), letters(candidate)) {
			distance = 1 // two letters that changed places are one slip
		}
		if distance < least && distance < len(candidate) {
			nearest, least = candidate, distance
		}
	}
	return nearest
}

func letters(word string) []byte { return slices.Sorted(slices.Values([]byte(word))) }

// PlainName spells task_id, task-id and taskId alike.
func PlainName(name string) string {
	return strings.ToLower(strings.ReplaceAll(strings.ReplaceAll(name, "_", ""), "-", ""))
}
