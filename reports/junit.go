package reports

import (
	"bufio"
	"cmp"
	"encoding/xml"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/onsi/ginkgo/v2/reporters"
)

// Ginkgo's types for these two would need every case built before one is written.
type (
	junitSuites struct {
		XMLName xml.Name `xml:"testsuites"`
		junitCounts
		Suites []*junitSuite `xml:"testsuite"`
	}
	junitSuite struct {
		Name string `xml:"name,attr"`
		junitCounts
		Skipped   int        `xml:"skipped,attr"`
		Timestamp string     `xml:"timestamp,attr"`
		Cases     junitCases `xml:"testcase"`
	}
	junitCounts struct {
		Tests    int     `xml:"tests,attr"`
		Failures int     `xml:"failures,attr"`
		Errors   int     `xml:"errors,attr"`
		Time     float64 `xml:"time,attr"`
	}
)

func (n *junitCounts) add(c *Case) {
	n.Tests++
	n.Time += c.Seconds
	switch c.Outcome {
	case Fail:
		n.Failures++
	case Error:
		n.Errors++
	default:
	}
}

// junitCases are turned into XML one at a time.
type junitCases struct {
	cases         []*Case
	class, prefix string
	strict        bool
}

func (j junitCases) MarshalXML(out *xml.Encoder, start xml.StartElement) error {
	// GitLab keeps only the first of two equal names.
	taken := map[string]int{}
	for _, c := range j.cases {
		test := junitCase(c, j.strict)
		test.Classname, test.Name = j.class, j.prefix+test.Name
		if taken[test.Name]++; taken[test.Name] > 1 {
			test.Name += fmt.Sprintf(" #%d", taken[test.Name])
		}
		if err := out.EncodeElement(test, start); err != nil {
			return err
		}
	}
	return nil
}

// WriteJUnit writes runs as JUnit XML, with a test suite for each surface.
func WriteJUnit(w io.Writer, runs ...*Report) error {
	var all junitSuites
	seconds := 0.0
	for _, r := range runs {
		suites, prefix := map[string]*junitSuite{}, ""
		if len(runs) > 1 {
			prefix = Line(r.Name) + ": "
		}
		add := func(c *Case) {
			group := string(c.Surface)
			suite := suites[group]
			if suite == nil {
				class := Line(cmp.Or(r.Name, "conform") + "." + group)
				suite = &junitSuite{Name: class, Timestamp: r.Started.UTC().Format("2006-01-02T15:04:05"), Cases: junitCases{nil, class, prefix, r.Run.Strict}}
				suites[group], all.Suites = suite, append(all.Suites, suite)
			}
			all.add(c)
			suite.add(c)
			if suite.Cases.cases = append(suite.Cases.cases, c); c.Outcome == Skip || c.Outcome == Known {
				suite.Skipped++
			}
		}
		for i := range r.Cases {
			add(&r.Cases[i])
		}
		if whole := r.wholeRun(); whole != nil {
			add(whole)
		}
		seconds += r.Seconds
	}
	all.Time = millis(seconds)
	for _, suite := range all.Suites {
		suite.Time = millis(suite.Time)
	}
	// The encoder flushes after every case, and would flush a bufio.Writer that it was given.
	buffered := bufio.NewWriter(w)
	out := xml.NewEncoder(struct{ io.Writer }{buffered})
	out.Indent("", " ")
	fmt.Fprint(buffered, xml.Header)
	err := out.Encode(all)
	fmt.Fprintln(buffered)
	return cmp.Or(err, buffered.Flush())
}

// wholeRun returns a stand-in case for what is wrong with the run itself, so
// that a JUnit viewer never shows a run as green that was not.
func (r *Report) wholeRun() *Case {
	if len(r.Findings)+len(r.Reasons) == 0 {
		return nil
	}
	whole := &Case{Name: "the run as a whole", Surface: "run", Outcome: Pass, Findings: r.Findings, Detail: &Detail{Reason: strings.Join(r.Reasons, "; ")}}
	if len(r.Reasons) > 0 {
		whole.Outcome = r.Verdict
	}
	if slices.ContainsFunc(r.Findings, func(f Finding) bool { return f.weight(r.Run.Strict) == Fails }) {
		whole.Outcome = Fail
	}
	return whole
}

// millis rounds seconds, since some readers cannot parse a time such as 9e-05.
func millis(seconds float64) float64 { return math.Round(seconds*1000) / 1000 }

func junitCase(c *Case, strict bool) reporters.JUnitTestCase {
	test := reporters.JUnitTestCase{Name: Line(c.Title()), Time: millis(c.Seconds), Status: "passed"}
	reason := Line(c.More().Reason)
	switch c.Outcome {
	case Fail:
		// GitLab shows a failure's text, and Jenkins its message too.
		test.Status, test.Failure = "failed", &reporters.JUnitFailure{Message: reason, Type: "failed", Description: c.Describe()}
		for _, f := range c.Findings {
			if f.weight(strict) == Fails {
				test.Failure.Message, test.Failure.Type = Line(f.Rule+": want "+f.Want+", got "+f.Got), Line(f.Rule)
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
