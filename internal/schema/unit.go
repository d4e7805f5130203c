package schema

import (
	"net/url"
	"strconv"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/source"
)

// unitPrefix starts the name of a unit, which nothing ever fetches. Under this
// host the library spares itself a check against the metaschema, which would
// only repeat the translator's and costs more than all the rest.
const unitPrefix = "https://json-schema.org/conform/"

// largestUnit is the number of subschemas past which a unit's parts are cut off.
const largestUnit = 256

// A unit is one schema that something refers to. So a flaw spoils only the
// schemas that lead to it, and the rest of a large document is never looked at.
//
// The library compiles each unit alone and we join them, since its time grows
// with the square of what it compiles at once, and it starts over after a flaw.
type unit struct {
	unitKey
	origins  map[string]*source.Node // by JSON pointer into the translation
	compiled *jsonschema.Schema
	anchors  map[string]*jsonschema.Schema // the dynamic ones
	flaw     error                         // its own, or that of a unit that it leads to
	stage    stage
}

// A stage is how far a unit has come. The first finds its flaws, and keeps nothing else.
type stage uint8

const (
	translated stage = iota + 1
	joined
)

type unitKey struct {
	node      *source.Node
	direction Direction
	hidden    string // properties that the referring schema hides, joined by NUL
	inherited bool   // reached from a subtype, so the discriminator has done its work
}

// A link is a reference from a place in one unit to another unit.
type link struct {
	pointer string
	holder  *jsonschema.Schema // what the pointer was compiled to
	target  unitKey
	dynamic bool
	anchor  string // set if the dynamic scope may choose another target
}

func (c *Compiler) unit(key unitKey) *unit {
	if c.units[key] == nil {
		c.units[key] = &unit{unitKey: key}
	}
	return c.units[key]
}

// settle brings root and every unit that it leads to as far as goal, each of them once.
func (c *Compiler) settle(root *unit, goal stage) {
	if root.stage >= goal || root.flaw != nil {
		return
	}
	root.stage = goal
	fresh, referrers := []*unit{root}, map[*unit][]*unit{}
	var links []link
	var flawed []*unit
	for i := 0; i < len(fresh); i++ {
		u := fresh[i]
		own := c.compile(u, goal)
		if u.flaw != nil {
			flawed = append(flawed, u)
		}
		for _, l := range own {
			target := c.unit(l.target)
			referrers[target] = append(referrers[target], u)
			if target.stage < goal && target.flaw == nil {
				target.stage, fresh = goal, append(fresh, target)
			} else if target.flaw != nil && len(referrers[target]) == 1 {
				flawed = append(flawed, target)
			}
		}
		links = append(links, own...)
	}
	for i := 0; i < len(flawed); i++ {
		for _, u := range referrers[flawed[i]] {
			if u.flaw == nil {
				u.flaw, flawed = flawed[i].flaw, append(flawed, u)
			}
		}
	}
	if goal == translated {
		return
	}
	for _, l := range links {
		l.join(c.units[l.target])
	}
	for _, u := range fresh {
		if u.flaw == nil {
			c.addGuards(u.compiled)
		}
	}
}

func (l link) join(target *unit) {
	switch anchored := target.anchors[l.anchor]; {
	case anchored != nil:
		l.holder.DynamicRef = &jsonschema.DynamicRef{Ref: anchored, Anchor: l.anchor}
	case l.dynamic:
		l.holder.DynamicRef = &jsonschema.DynamicRef{Ref: target.compiled}
	default:
		l.holder.Ref = target.compiled
	}
}

// compile brings one unit to a stage, and returns the references that it leaves open.
func (c *Compiler) compile(u *unit, goal stage) []link {
	t := &translator{Compiler: c, current: u, origins: map[string]*source.Node{}, regexps: map[string]*Pattern{}}
	translation := t.root()
	if u.flaw = t.flaw; u.flaw != nil {
		return nil
	}
	if goal == translated {
		return t.links
	}
	name := unitPrefix + strconv.Itoa(len(c.byURL))
	c.byURL[name], u.origins = u, t.origins
	library := c.library(t.regexps)
	err := library.AddResource(name, translation)
	at := func(fragment string) (compiled *jsonschema.Schema) {
		if err == nil {
			compiled, err = library.Compile(name + "#" + url.PathEscape(fragment))
		}
		return compiled
	}
	u.compiled = at("")
	for i := range t.links {
		if t.links[i].holder = at(t.links[i].pointer); err == nil && t.links[i].holder.DynamicAnchor != "" {
			if u.anchors == nil {
				u.anchors = map[string]*jsonschema.Schema{}
			}
			u.anchors[t.links[i].holder.DynamicAnchor] = t.links[i].holder
		}
	}
	if err != nil {
		u.flaw = core.Mistakef(u.node.Pos(), "bad schema: %v", err)
		return nil
	}
	return t.links
}

func (c *Compiler) library(parsed map[string]*Pattern) *jsonschema.Compiler {
	library := jsonschema.NewCompiler()
	library.DefaultDraft(jsonschema.Draft2020)
	library.AssertFormat()
	library.UseLoader(nil) // its own would read files
	library.UseRegexpEngine(func(text string) (jsonschema.Regexp, error) {
		if pattern := parsed[text]; pattern != nil {
			return pattern, nil
		}
		return ParsePattern(text) // a value whose format is "regex"
	})
	for _, format := range c.formats {
		library.RegisterFormat(format)
	}
	return library
}
