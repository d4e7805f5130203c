package schema

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/dlclark/regexp2/v2"
)

// matchTimeout bounds one match, since ECMAScript patterns can backtrack for ever.
const matchTimeout = 2 * time.Second

// A Pattern is an ECMAScript regular expression, as JSON Schema means them.
type Pattern struct{ re *regexp2.Regexp }

// ParsePattern compiles a pattern. Specs are full of patterns that were written
// for Java, Python or Go, so what ECMAScript has no meaning for is read as there.
func ParsePattern(text string) (*Pattern, error) {
	const strict = regexp2.ECMAScript | regexp2.Unicode
	// Without the u flag, ECMAScript allows escapes such as \_, but would take
	// another dialect's for plain letters.
	dialects := []regexp2.RegexOptions{strict, regexp2.ECMAScript, regexp2.RE2}
	switch text = withPOSIXClasses(text); {
	case strings.Contains(text, "[:") && strings.Contains(text, ":]") && posixClass().MatchString(text):
		dialects = dialects[2:]
	case slices.ContainsFunc([]string{`\p`, `\P`, `\x{`, `\A`, `\z`, `\Z`, `\Q`}, func(escape string) bool { return strings.Contains(text, escape) }):
		dialects = []regexp2.RegexOptions{strict, regexp2.RE2}
	}
	var first error
	for _, dialect := range dialects {
		re, err := regexp2.Compile(text, dialect)
		if err == nil {
			re.MatchTimeout = matchTimeout
			return &Pattern{re}, nil
		}
		first = cmp.Or(first, err)
	}
	return nil, fmt.Errorf("bad pattern: %w", first)
}

var posixClass = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\[:\^?(alnum|alpha|ascii|blank|cntrl|digit|graph|lower|print|punct|space|upper|word|xdigit):\]`)
})

// withPOSIXClasses spells Java's \p{Alnum} as [[:alnum:]].
func withPOSIXClasses(text string) string {
	if !strings.Contains(text, `\p{`) {
		return text
	}
	var out strings.Builder
	inClass := false
	for i := 0; i < len(text); i++ {
		if text[i] != '\\' || i == len(text)-1 {
			inClass = text[i] == '[' || inClass && text[i] != ']'
			out.WriteByte(text[i])
			continue
		}
		name, _, _ := strings.Cut(text[i:min(len(text), i+len(`\p{XDigit}`))], "}")
		name, isProperty := strings.CutPrefix(name, `\p{`)
		switch class := "[:" + strings.ToLower(name) + ":]"; {
		case !isProperty || name == strings.ToLower(name) || !posixClass().MatchString(class): // \p{digit} is Unicode's
			out.WriteString(text[i : i+2])
			i++
			continue
		case inClass:
			out.WriteString(class)
		default:
			out.WriteString("[" + class + "]")
		}
		i += len(`\p{`) + len(name)
	}
	return out.String()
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
