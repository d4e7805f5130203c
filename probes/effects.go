package probes

import (
	"slices"

	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/rules"
)

// noEffect sends, under the witness, every request that must be turned down.
func (s subject) noEffect(families []family) {
	witness := s.witnessed()
	if witness == nil {
		return
	}
	for _, example := range s.examplesOfAnswers() {
		families = append(slices.Clip(families), family{trials: func(valid core.Request) []trial {
			return []trial{{request: example.request(s.Contract, valid)}}
		}})
	}
	if s.surface == core.HTTP || !s.has(core.HTTP) {
		families = append(slices.Clip(families), family{trials: s.limits, usuallyWorks: true})
	}
	// The same call twice, by one caller and by another, is how a conflict comes about.
	families = append(slices.Clip(families), family{trials: s.repeats, keepsThing: true})
	s.add("no-effect", "", func(p *prober) error {
		worked, err := p.work(s.op)
		if err != nil {
			return err
		}
		m, err := p.calibrate(witness, worked)
		for i := 0; err == nil && i < len(families); i++ {
			// The backend's share of these is seen over HTTP, at no cost in processes.
			if p.joined && p.surface == core.CLI && i > 0 && families[i].name != "" && families[i].name == families[i-1].name {
				continue
			}
			if err = m.watch(worked, families[i]); core.IsSkip(err) && families[i].start != nil {
				err = nil // the family's own case says why
			}
		}
		return err
	}).Serial = true
}

// limits tries each listed value and limit, since one such as the greatest amount is
// how a refusal comes about.
func (s subject) limits(valid core.Request) (trials []trial) {
	for _, setting := range s.settings(s.op, 2) {
		if len(trials) < mostChoices && s.takes("body", setting.field) {
			trials = append(trials, trial{request: setting.apply(s.op, valid)})
		}
	}
	return trials
}

func (s subject) repeats(valid core.Request) []trial {
	valid.Note = "the same request again, with a new key"
	trials := []trial{{request: valid}, {request: valid}}
	if other := s.stranger(); other != "" {
		valid.As = other
		trials = append(trials, trial{request: valid})
	}
	return trials
}

func (m *meter) watch(worked *sample, f family) (err error) {
	if f.start != nil {
		if worked, err = f.start(m.prober, worked); err != nil {
			return err
		}
	}
	_, err = m.each(worked, f, func(t trial) (x *core.Exchange, err error) {
		if f.usuallyWorks {
			if x, err = m.send(t); err != nil || x.Class == core.Success {
				return x, err
			}
		}
		// A broken path would lead the witness astray, so it is read by a sound one.
		moved, err := m.around(t.sound, func() (err error) {
			x, err = m.send(t)
			return err
		})
		if err == nil {
			m.session.Report(x, rules.NoEffect(x, m.exceeds(moved, 0), m.witness.Where)...)
		}
		return x, err
	})
	return err
}
