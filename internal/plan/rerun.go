package plan

import (
	"net/url"
	"slices"
	"strings"

	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/secret"
)

// words returns the command line again, without the given flags. Credentials that
// are too short to be masked by value are masked by their place.
func (p *Plan) words(without ...string) []string {
	words := slices.Clone(p.Command)
	for _, suite := range p.Settings.TypedSuites {
		if strings.HasPrefix(suite, "-") {
			suite = "./" + suite
		}
		words = append(words, suite)
	}
	for _, flag := range p.Settings.Typed {
		if slices.Contains(without, strings.TrimPrefix(flag[0], "--")) {
			continue
		}
		words = append(words, flag...)
		value := &words[len(words)-1]
		if name, _, _ := strings.Cut(*value, ":"); flag[0] == "--header" && secret.NamesCredential(name) {
			*value = name + ": " + secret.Mask
		} else if u, err := url.Parse(*value); err == nil && u.User != nil {
			*value = strings.Replace(strings.Replace(*value, u.User.String()+"@", "", 1), "://", "://"+secret.Mask+"@", 1)
		}
	}
	return words
}

func (p *Plan) rerun(c *core.Case) []string {
	words := p.words("only", "label-filter", "shard", "report", "baseline", "update-baseline", "min-coverage", "name")
	if words = append(words, "--only", c.Name); len(p.surfaces) > 1 {
		words = append(words, "--label-filter", string(c.Surface))
	}
	return words
}
