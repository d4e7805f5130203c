package generate

import (
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/conform/conform/internal/schema"
)

var (
	lookaround    = regexp.MustCompile(`^\(\?<?[=!]`)
	unicodeEscape = regexp.MustCompile(`\\u\{?([0-9a-fA-F]{4,6})\}|\\u([0-9a-fA-F]{4})`)
	largeRepeat   = regexp.MustCompile(`,\d{4,}\}`)
)

// simplify rewrites an ECMAScript pattern for Go's parser. It drops lookarounds,
// so a proposal still has to be tried against the real pattern.
func simplify(pattern string) string {
	var out strings.Builder
	depth, inClass := 0, false
	for i := 0; i < len(pattern); i++ {
		token := pattern[i : i+1]
		dropping := depth > 0
		switch {
		case token == `\` && i+1 < len(pattern):
			token = pattern[i : i+2]
			i++
		case inClass || token == "[":
			inClass = token != "]"
		case token == "(" && (dropping || lookaround.MatchString(pattern[i:])):
			depth, dropping = depth+1, true
		case token == ")" && dropping:
			depth--
		}
		if !dropping {
			out.WriteString(token)
		}
	}
	return largeRepeat.ReplaceAllString(unicodeEscape.ReplaceAllString(out.String(), `\x{$1$2}`), ",}")
}

// matching returns text of a length from least to most that matches a pattern,
// and how many bits of chance went into it.
func matching(pattern string, least, most int) (text string, bits float64, ok bool) {
	const tries = 80
	original, err := schema.ParsePattern(pattern)
	if err != nil {
		return "", 0, false
	}
	tree, err := syntax.Parse(simplify(pattern), syntax.Perl)
	if err != nil || least > longestText {
		return "", 0, false
	}
	extra := min(max(usualLength, least), most)
	for try := range tries {
		w := &speller{extra: extra, varied: try >= tries/4}
		w.spell(tree)
		text := w.out.String()
		length := utf8.RuneCountInString(text)
		switch {
		case length > most:
			extra = max(0, min(extra-1, extra*most/length))
		case length < least && try%2 == 0:
			extra += least - length
		case length < least: // a pattern with no $ takes anything after it
			text += w.text(letters, least-length)
		}
		if length = utf8.RuneCountInString(text); length >= least && length <= most {
			if matched, err := original.Match(text); matched || err != nil {
				return text, w.bits, matched
			}
		}
	}
	return "", 0, false
}

// A speller writes one string of a pattern's language.
type speller struct {
	dice
	out    strings.Builder
	extra  int  // repetitions to add to a repeated character
	varied bool // use all kinds of characters, as a lookahead may demand
}

func (w *speller) spell(re *syntax.Regexp) {
	switch re.Op {
	case syntax.OpLiteral:
		w.out.WriteString(string(re.Rune))
	case syntax.OpCharClass:
		w.pick(re.Rune)
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		w.pick([]rune{' ', '~'})
	case syntax.OpAlternate:
		w.spell(re.Sub[w.roll(len(re.Sub))])
	case syntax.OpCapture, syntax.OpConcat:
		for _, sub := range re.Sub {
			w.spell(sub)
		}
	case syntax.OpStar:
		w.repeat(re.Sub[0], 0, -1)
	case syntax.OpPlus:
		w.repeat(re.Sub[0], 1, -1)
	case syntax.OpQuest:
		w.repeat(re.Sub[0], 0, 1)
	case syntax.OpRepeat:
		w.repeat(re.Sub[0], re.Min, re.Max)
	default: // anchors take no room
	}
}

func (w *speller) repeat(sub *syntax.Regexp, least, most int) {
	times := max(least, w.extra)
	if sub.Sub != nil && w.out.Len() >= w.extra/2 { // a group, and there is text enough
		times = least + w.roll(2)*min(1, w.extra)
	}
	if most >= 0 {
		times = min(times, most)
	}
	for i := 0; i < times && w.out.Len() <= longestText && (i < least || sub.Sub == nil || w.out.Len() < 2*w.extra); i++ {
		w.spell(sub)
	}
}

// pick writes one character of some ranges, as plain a one as they have.
func (w *speller) pick(ranges []rune) {
	within := func(alphabet string) []rune {
		return slices.DeleteFunc([]rune(alphabet), func(r rune) bool {
			for i := 0; i < len(ranges); i += 2 {
				if r >= ranges[i] && r <= ranges[i+1] {
					return false
				}
			}
			return true
		})
	}
	const marks = "-_.!@#$%&*+=:"
	alphabets := []string{letters + digits, strings.ToUpper(letters), marks, " "}
	if w.varied {
		alphabets[0] = letters + strings.ToUpper(letters) + digits + digits + marks
	} else if len(within(letters)) == 0 {
		alphabets[0] = strings.ToUpper(letters) + digits
	}
	for _, alphabet := range alphabets {
		if choices := within(alphabet); len(choices) > 0 {
			w.out.WriteRune(choices[w.roll(len(choices))])
			return
		}
	}
	if len(ranges) > 0 {
		w.out.WriteRune(ranges[0] + rune(w.roll(int(min(ranges[1]-ranges[0], 64))+1)))
	}
}
