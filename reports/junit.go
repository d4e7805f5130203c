package reports

import (
	"cmp"
	"encoding/xml"
	"io"
	"strings"

	"github.com/onsi/ginkgo/v2/reporters"
)

// WriteJUnit writes runs as JUnit XML, with a test suite for each surface.
func WriteJUnit(w io.Writer, runs ...*Report) error {
	var all reporters.JUnitTestSuites
	for _, r := range runs {
		suites := map[string]*reporters.JUnitTestSuite{}
		var order []string
		add := func(group string, test reporters.JUnitTestCase) {
			if test.Classname = Plain(cmp.Or(r.Name, "conform") + "." + group); suites[group] == nil {
				suites[group] = &reporters.JUnitTestSuite{Name: test.Classname, Timestamp: r.Started.UTC().Format("2006-01-02T15:04:05")}
				order = append(order, group)
			}
			addTest(suites[group], test)
		}
		for i := range r.Cases {
			add(string(r.Cases[i].Surface), junitCase(&r.Cases[i], r.Run.Strict))
		}
		if whole := r.wholeRun(); whole != nil {
			test := junitCase(whole, r.Run.Strict)
			test.Name = whole.Name
			add("run", test)
		}
		for _, group := range order {
			suite := suites[group]
			all.TestSuites = append(all.TestSuites, *suite)
			all.Tests, all.Failures, all.Errors = all.Tests+suite.Tests, all.Failures+suite.Failures, all.Errors+suite.Errors
			all.Disabled += suite.Skipped
		}
		all.Time += r.Seconds
	}
	if _, err := io.WriteString(w, xml.Header); err != nil {
		return err
	}
	out := xml.NewEncoder(w)
	out.Indent("", " ")
	if err := out.Encode(all); err != nil {
		return err
	}
	_, err := io.WriteString(w, "\n")
	return err
}

// wholeRun returns a stand-in case for what is wrong with the run itself, so
// that a JUnit viewer never shows a run as green that was not.
func (r *Report) wholeRun() *Case {
	if len(r.Findings)+len(r.Reasons) == 0 {
		return nil
	}
	whole := &Case{Name: "the run as a whole", Outcome: Pass, Findings: r.Findings, Detail: &Detail{Reason: strings.Join(r.Reasons, "; ")}}
	if len(r.Reasons) > 0 {
		whole.Outcome = r.Verdict
	}
	for _, f := range r.Findings {
		if f.Fails(r.Run.Strict) && !f.Known {
			whole.Outcome = Fail
		}
	}
	return whole
}

func addTest(suite *reporters.JUnitTestSuite, test reporters.JUnitTestCase) {
	suite.Tests++
	suite.Time += test.Time
	switch {
	case test.Failure != nil:
		suite.Failures++
	case test.Error != nil:
		suite.Errors++
	case test.Skipped != nil:
		suite.Skipped++
	}
	suite.TestCases = append(suite.TestCases, test)
}

func junitCase(c *Case, strict bool) reporters.JUnitTestCase {
	// GitLab keeps only the first of two equal names, so the surface is part of it.
	test := reporters.JUnitTestCase{Name: Plain(c.Title()), Time: c.Seconds, Status: "passed"}
	reason := Plain(c.More().Reason)
	switch c.Outcome {
	case Fail:
		// GitLab shows a failure's text, and Jenkins its message too.
		test.Status, test.Failure = "failed", &reporters.JUnitFailure{Message: reason, Type: "failed", Description: c.Describe()}
		for _, f := range c.Findings {
			if f.Fails(strict) && !f.Known {
				test.Failure.Message, test.Failure.Type = Plain(f.Rule+": want "+f.Want+", got "+f.Got), Plain(f.Rule)
				break
			}
		}
	case Error:
		test.Status, test.Error = "error", &reporters.JUnitError{Message: reason, Type: "error", Description: c.Describe()}
	case Skip:
		test.Status, test.Skipped = "skipped", &reporters.JUnitSkipped{Message: reason}
	case Known:
		test.Status, test.Skipped, test.SystemOut = "skipped", &reporters.JUnitSkipped{Message: "a known failure, in the baseline"}, c.Describe()
	case Pass:
		if len(c.Findings) > 0 {
			test.SystemOut = c.Describe()
		}
	}
	return test
}
