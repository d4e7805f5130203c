package certificate

import (
	"cmp"
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/conform/conform/reports"
)

// Demands are what a reader asks of a certificate, beyond its signature. What is
// left empty is not asked.
type Demands struct {
	Grade  Grade
	MaxAge Age
	Inputs reports.Inputs
}

// clockSkew is how far the signer's clock may be ahead of the reader's.
const clockSkew = 5 * time.Minute

// Check returns an ErrInvalid for each demand that the statement does not meet.
func (d Demands) Check(s *Statement, now time.Time) error {
	var unmet []error
	run := &s.Predicate.Run
	if d.Grade == Full && run.Grade != Full {
		unmet = append(unmet, invalidf("its grade is %s, not %s", run.Grade, Full))
	}
	switch age, started := now.Sub(run.Started), run.Started.Format(time.RFC3339); {
	case d.MaxAge == 0:
	case age > time.Duration(d.MaxAge):
		unmet = append(unmet, invalidf("its run of %s is older than %v", started, &d.MaxAge))
	case age < -clockSkew: // or it would stay fresh for longer than was asked
		unmet = append(unmet, invalidf("its run of %s lies in the future", started))
	}
	for i, want := range inputs(d.Inputs) {
		if got := inputs(run.Inputs)[i].digest; want.digest != "" && got != want.digest {
			unmet = append(unmet, invalidf("the digest of its %s is %s, but that of yours is %s", want.name, cmp.Or(got, "empty"), want.digest))
		}
	}
	return errors.Join(unmet...)
}

// Set implements pflag.Value.
func (g *Grade) Set(text string) error {
	if *g = Grade(text); *g != Full && *g != Partial {
		return errors.New("give full or partial")
	}
	return nil
}

func (g *Grade) String() string { return string(*g) }

// Type implements pflag.Value.
func (*Grade) Type() string { return "grade" }

// An Age is a duration that may also be given in days.
type Age time.Duration

const day = 24 * time.Hour

// Set implements pflag.Value.
func (a *Age) Set(text string) error {
	age, err := time.ParseDuration(text)
	if days, inDays := strings.CutSuffix(text, "d"); inDays {
		var count int64
		count, err = strconv.ParseInt(days, 10, 16)
		age = time.Duration(count) * day
	}
	if err != nil || age <= 0 {
		return errors.New("give an age such as 90d or 12h")
	}
	*a = Age(age)
	return nil
}

func (a *Age) String() string {
	switch age := time.Duration(*a); {
	case age == 0:
		return ""
	case age%day == 0:
		return strconv.FormatInt(int64(age/day), 10) + "d"
	default:
		return age.String()
	}
}

// Type implements pflag.Value.
func (*Age) Type() string { return "age" }
