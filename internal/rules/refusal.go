package rules

import (
	"net/http"

	"github.com/conform/conform/internal/core"
)

func refusalRules() []*Rule { return []*Rule{refusalStatus, refusalSchema, RefusalNoEffect} }

var refusalStatus = &Rule{
	ID: "refusal/status", Level: core.Error,
	Demands: "A refusal has status 200, exit code 0 and no `isError`.",
	Source:  "x-conform.refusals",
	Remedy:  "Answer it as a success: callers give up on errors, and are meant to act on a refusal.",
	Exchange: func(s *Subject) []core.Finding {
		if s.Class != core.Refusal || !s.Flagged && (s.HTTP == nil || s.HTTP.Status == http.StatusOK) {
			return nil
		}
		want := map[core.Surface]string{core.HTTP: "200", core.CLI: "exit 0", core.MCP: "no isError"}[s.Surface]
		return found(want+" for a refusal", s.Outcome(), s.Contract.Refusal(s.Refusals[0]).Where)
	},
}

var refusalSchema = &Rule{
	ID: "refusal/schema", Level: core.Error,
	Demands: "A refusal fits its schema. Where several refusals match, one schema must hold.",
	Source:  "x-conform.refusals.*.schema",
	Remedy:  "Send the alternatives that the refusal promises.",
	Exchange: func(s *Subject) []core.Finding {
		var nearest []core.Finding
		for _, name := range s.Refusals {
			findings := s.check(s.Contract.Refusal(name).Schema, s.Content.Value)
			if findings == nil {
				return nil
			}
			if nearest == nil || len(findings) < len(nearest) {
				nearest = findings
			}
		}
		return nearest
	},
}

// RefusalNoEffect is judged by a probe, through NoEffect.
var RefusalNoEffect = &Rule{
	ID: "refusal/no-effect", Level: core.Error,
	Demands: "A write that is refused does not move the operation's witness.",
	Source:  "x-conform.operations.*.witness",
	Remedy:  "Decide on the refusal before the first change.",
}

// NoEffect judges how far the witness moved over a call that was turned down.
func NoEffect(x *core.Exchange, moved string, witness core.Pos) []core.Finding {
	if moved == "" || x.Class == core.Success {
		return nil
	}
	rule := CodeNoEffect
	if x.Class == core.Refusal {
		rule = RefusalNoEffect
	}
	return rule.Broken("no effect of a call that was turned down", x.Outcome()+", yet "+moved, witness)
}
