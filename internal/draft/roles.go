package draft

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/conform/conform/internal/jsonv"
)

// A spot is a place in a body.
type spot struct {
	shape
	at   jsonv.Location // an index stands for every item
	name string         // of the last field, as plain returns it
	sure bool           // every body has a value there
}

// plain returns a name without its case and punctuation, so that request_id is requestId.
func plain(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}

// path returns the spot as a JSONPath, or "" for none.
func (s *spot) path() string {
	if s == nil {
		return ""
	}
	path := "$"
	for _, step := range s.at {
		if step.IsIndex {
			path += "[*]"
		} else {
			path += jsonv.Location{step}.String()[1:]
		}
	}
	return path
}

// query returns the parsed path; spots has made sure that it parses.
func (s *spot) query() *jsonv.Path {
	path, _ := jsonv.ParsePath(s.path())
	return path
}

func isUsable(name string) bool { return len(name) <= longestName && printable(name) == name }

// spots returns every place in a shape, the shallowest first.
func spots(root shape) []*spot {
	const most = 2000
	all := []*spot{{shape: root, at: jsonv.Location{}, sure: !root.nullable}}
	for i := 0; i < len(all) && len(all) < most; i++ {
		parent := all[i]
		for _, name := range jsonv.Keys(parent.fields) {
			if field := parent.fields[name]; isUsable(name) {
				sure := parent.sure && parent.required[name] && !field.nullable && (parent.types == nil || parent.only("object"))
				all = append(all, &spot{shape: field, at: parent.at.Field(name), name: plain(name), sure: sure})
			}
		}
		if parent.items != nil {
			// A list of errors has at least one; a list of details may be empty.
			listsErrors := i == 0 || slices.Contains([]string{"errors", "error", "errorlist", "faults", "problems", "issue"}, parent.name)
			sure := parent.sure && listsErrors && !parent.items.nullable && (parent.types == nil || parent.only("array"))
			all = append(all, &spot{shape: *parent.items, at: parent.at.Item(0), name: parent.name, sure: sure})
		}
	}
	return all
}

// best returns the spot that rates highest, or nil if none rates above 0. One that
// is sure beats one that is not, and of equals the shallowest wins.
func best(all []*spot, rate func(*spot) int) *spot {
	const sureBonus, levelCost = 1000, 3
	var chosen *spot
	highest := 0
	for _, s := range all {
		rating := rate(s)
		if rating <= 0 {
			continue
		}
		if rating += 100 - levelCost*len(s.at); s.sure {
			rating += sureBonus
		}
		if rating > highest {
			chosen, highest = s, rating
		}
	}
	return chosen
}

// pattern compiles on first use, so that other commands do not pay for it as they start.
func pattern(text string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(text) })
}

var (
	codeName      = pattern(`^(err|error|fault|api|app|result|reason|response|problem|exception)?(code|errno)$`)
	kindName      = pattern(`^((err|error|fault|problem|exception)?(type|kind|reason|slug|tag|category)|(err|error|fault)(id|key|name))$`)
	messageName   = pattern(`^(err|error|fault|developer|user|status)?(message|msg|description|text|string|summary)$`)
	requestIDName = pattern(`^x?(req|request|trace|correlation|tracking|debug)(id|uuid)$`)
	retryName     = pattern(`^(is|can|should)?(retry|retryable|retriable|transient|temporary)$`)
	verdictWord   = pattern(`(?i)^(error|fail|failed|failure|ok|success|warning|fatal|info|true|false)$`)
)

// enumerates reports whether a spot's values are listed, and say more than "it failed".
func (s *spot) enumerates() bool {
	return slices.ContainsFunc(s.values, func(value string) bool { return !verdictWord().MatchString(value) })
}

func rateCode(s *spot) int {
	if s.spaced || s.types == nil && s.values == nil || s.types != nil && !s.only("string", "number", "null") {
		return 0
	}
	var rating int
	switch {
	case codeName().MatchString(s.name):
		rating = 20
	case kindName().MatchString(s.name):
		rating = 14
	case s.name == "error" || s.name == "err":
		rating = 12
	case (s.name == "status" || s.name == "name" || s.name == "id") && s.enumerates() && !s.is("number"):
		rating = 10
	case s.enumerates() && len(s.values) > 2 && !s.is("number") && !slices.Contains([]string{"severity", "level", "method", "in", "location"}, s.name):
		rating = 1
	default:
		return 0
	}
	if s.enumerates() {
		rating += 10
	} else if s.is("number") { // it may only repeat the status
		rating -= 7
	}
	return rating
}

func rateMessage(s *spot) int {
	switch {
	case len(s.at) == 0 && s.only("string"):
		return 1
	case (s.name == "detail" || s.name == "message" && s.is("array")) && s.is("string"): // some frameworks put a text or a list there
		return 15
	case !s.only("string", "null"):
	case s.name == "message":
		return 20
	case messageName().MatchString(s.name):
		return 18
	case slices.Contains([]string{"title", "error", "errors", "err", "reason", "details", "explanation"}, s.name):
		return 10
	case s.spaced:
		return 1
	}
	return 0
}

// parts are the places of an envelope's parts; each may be nil.
type parts struct{ code, message, retryable, requestID *spot }

func partsOf(s shape) parts {
	all := spots(s)
	named := func(name *regexp.Regexp, kinds ...string) *spot {
		return best(all, func(s *spot) int {
			if name.MatchString(s.name) && s.only(kinds...) {
				return 1
			}
			return 0
		})
	}
	p := parts{code: best(all, rateCode), retryable: named(retryName(), "boolean", "null"), requestID: named(requestIDName(), "string", "number", "null")}
	p.message = best(slices.DeleteFunc(slices.Clone(all), func(s *spot) bool { return s == p.code }), rateMessage)
	// A lone "error" that a schema calls a string is more often a sentence than a code.
	if p.message == nil && p.code != nil && !p.code.seen && p.code.values == nil && rateMessage(p.code) > 0 {
		p.code, p.message = nil, p.code
	}
	return p
}

// A flag is a field whose value marks a body as an error, whatever its status.
type flag struct {
	name  string
	value any
}

// flagIn returns the flag among the fields for which has reports that value.
func flagIn(names []string, has func(name string, value any) bool) *flag {
	for _, name := range names {
		var values []any
		switch plain(name) {
		case "ok", "success":
			values = []any{false}
		case "status", "result", "stat":
			values = []any{"error", "fail", "ERROR"}
		}
		for _, value := range values {
			if has(name, value) && isUsable(name) {
				return &flag{name, value}
			}
		}
	}
	return nil
}

// outline returns a schema that demands only the way to some spots.
func outline(root shape, wanted []*spot, depth int) string {
	var keywords, required, properties []string
	for _, kind := range []string{"object", "array", "string"} {
		if root.only(kind) && !root.nullable {
			keywords = append(keywords, "type: "+kind)
		}
	}
	onward := map[jsonv.Step][]*spot{}
	var steps []jsonv.Step
	for _, s := range wanted {
		if len(s.at) > depth {
			if onward[s.at[depth]] == nil {
				steps = append(steps, s.at[depth])
			}
			onward[s.at[depth]] = append(onward[s.at[depth]], s)
		}
	}
	for _, step := range steps {
		if step.IsIndex {
			keywords = append(keywords, "items: "+outline(*root.items, onward[step], depth+1))
			continue
		}
		required = append(required, quote(step.Name))
		if len(onward[step][0].at) > depth+1 {
			properties = append(properties, quote(step.Name)+": "+outline(root.fields[step.Name], onward[step], depth+1))
		}
	}
	if required != nil {
		keywords = append(keywords, "required: "+flow(required))
	}
	if properties != nil {
		keywords = append(keywords, "properties: {"+strings.Join(properties, ", ")+"}")
	}
	return "{" + strings.Join(keywords, ", ") + "}"
}
