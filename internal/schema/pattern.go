package schema

import (
	"fmt"
	"regexp"
	"time"

	"github.com/dlclark/regexp2/v2"
)

// matchTimeout bounds one match, since ECMAScript patterns can backtrack for ever.
const matchTimeout = 2 * time.Second

// A Pattern is an ECMAScript regular expression, as JSON Schema means them.
type Pattern struct{ re *regexp2.Regexp }

// ParsePattern compiles a pattern.
func ParsePattern(text string) (*Pattern, error) {
	re, err := regexp2.Compile(text, regexp2.ECMAScript|regexp2.Unicode)
	if err != nil {
		// Escapes such as \_ are legal only without the u flag, and specs are full of them.
		if re, err = regexp2.Compile(text, regexp2.ECMAScript); err != nil {
			return nil, fmt.Errorf("bad pattern: %w", err)
		}
	}
	re.MatchTimeout = matchTimeout
	return &Pattern{re}, nil
}

func (p *Pattern) String() string { return p.re.String() }

// Match reports whether the pattern matches a part of text.
func (p *Pattern) Match(text string) (bool, error) {
	matched, err := p.re.MatchString(text)
	if err != nil {
		return false, slowPattern{p.String()} // the library's error quotes all of the text
	}
	return matched, nil
}

// Find returns the first group of the first match, or else the whole match.
func (p *Pattern) Find(text string) string {
	match, _ := p.re.FindStringMatch(text) // a timeout finds nothing
	if match == nil {
		return ""
	}
	return match.GroupByNumber(min(1, match.GroupCount()-1)).String()
}

// QuotePattern returns a pattern that matches text literally.
func QuotePattern(text string) string { return regexp.QuoteMeta(text) }

// MatchString implements jsonschema.Regexp. That has no way to say "unknown",
// so a timeout panics, and the function run recovers.
func (p *Pattern) MatchString(text string) bool {
	matched, err := p.Match(text)
	if err != nil {
		panic(err)
	}
	return matched
}

type slowPattern struct{ pattern string }

func (s slowPattern) Error() string {
	return fmt.Sprintf("the pattern %q backtracks too much (the limit is %v)", s.pattern, matchTimeout)
}
