package rules

import (
	"slices"
	"strconv"

	"github.com/conform/conform/internal/contract"
	"github.com/conform/conform/internal/core"
)

func exitRules() []*Rule { return []*Rule{exitForCode, ExitUsage, exitInterrupted, exitFinished} }

var exitForCode = &Rule{
	ID: "exit/for-code", Level: core.Error,
	Demands: "A CLI that prints an error exits with the exit code of that error's row, and never with 0.",
	Source:  "x-conform.codes.*.exit",
	Remedy:  "Derive the exit code from the error code, in one place.",
	Exchange: func(s *Subject) []core.Finding {
		if s.CLI == nil || s.CLI.Interrupted {
			return nil
		}
		var findings []core.Finding
		for _, code := range slices.Concat(s.Codes, s.disguised) {
			findings = append(findings, exitFor(s.Contract, code, s.CLI.Exit)...)
		}
		return findings
	},
}

func exitFor(c *contract.Contract, code string, exit int) []core.Finding {
	got := "exit " + strconv.Itoa(exit)
	switch row := c.Row(code); {
	case row != nil && row.Exit.Set():
		if !slices.Contains(row.Exit.Value, exit) {
			return found("exit "+core.Either(row.Exit.Value)+" for "+code, got, row.Exit.Where)
		}
	case exit == 0:
		return found("an exit other than 0 for "+code, got, c.CodesWhere)
	}
	return nil
}

// ExitUsage is judged by a probe, through Usage.
var ExitUsage = &Rule{
	ID: "exit/usage", Level: core.Error,
	Demands: "An unknown command or flag exits with `cli.usage`.",
	Source:  "x-conform.cli.usage",
	Remedy:  "Refuse what the parser does not know, before doing anything.",
}

// Usage judges the run of a command line that makes no sense.
func Usage(c *contract.Contract, x *core.Exchange) []core.Finding {
	usage := c.CLI.Usage
	if slices.Contains(usage.Value, x.CLI.Exit) {
		return nil
	}
	return ExitUsage.Broken("exit "+core.Either(usage.Value)+" for "+x.Request.Note, x.Outcome(), usage.Where)
}

var exitInterrupted = &Rule{
	ID: "exit/interrupted", Level: core.Error,
	Demands: "After SIGINT a CLI exits with `cli.interrupted`. Death by that signal counts as 130.",
	Source:  "x-conform.cli.interrupted",
	Remedy:  "Catch SIGINT and exit with that code, or leave the signal its default action.",
	Exchange: func(s *Subject) []core.Finding {
		want := s.Contract.CLI.Interrupted
		if s.CLI == nil || !s.Answered() || !s.CLI.Interrupted || s.Request.Signal.Name != "SIGINT" || !want.Set() || slices.Contains(want.Value, s.CLI.Exit) {
			return nil
		}
		return found("exit "+core.Either(want.Value)+" after SIGINT", s.Outcome(), want.Where)
	},
}

var exitFinished = &Rule{
	ID: "exit/finished", Level: core.Error,
	Demands: "A CLI ends by itself within the timeout, not by a signal that conform did not send, and prints at most 64 MiB.",
	Source:  "conform's limits",
	Remedy:  "Look for a crash, a prompt that waits for input, or a loop.",
	Exchange: func(s *Subject) []core.Finding {
		if s.CLI == nil || s.Silence+s.Unreadable == "" {
			return nil
		}
		return found("an ordinary exit", s.Silence+s.Unreadable, core.Pos{})
	},
}
