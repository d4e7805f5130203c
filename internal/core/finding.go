package core

import (
	"fmt"
	"strings"
)

// A Level says how much a finding weighs.
type Level string

// The levels. Off is only ever a setting.
const (
	Error   Level = "error"
	Warning Level = "warning"
	Off     Level = "off"
)

// A Finding is one broken promise. Want and Got are never cut short here:
// a secret cut in half could no longer be found and removed.
type Finding struct {
	Rule      string
	Level     Level // empty means the rule's own
	Want, Got string
	Where     Pos
}

// Either words a list of alternatives: "a, b or c".
func Either[T any](items []T) string {
	words := make([]string, len(items))
	for i, item := range items {
		words[i] = fmt.Sprint(item)
	}
	if last := len(words) - 1; last > 0 {
		return strings.Join(words[:last], ", ") + " or " + words[last]
	}
	return strings.Join(words, "")
}

// Count words a number of things: "1 case", "2 cases".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
