package probes

import (
	"net/http"
	"slices"
	"strings"

	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/jsonv"
	"github.com/conform/conform/internal/secret"
)

// drew reports whether a value holds one that this probe drew at random.
func (p *prober) drew(value any) bool {
	text := jsonv.Text(value)
	return slices.ContainsFunc(p.random, func(drawn string) bool { return strings.Contains(text, drawn) })
}

// claim counts as drawn the id that a trial has made up for a new thing, unless it
// is short enough to be an older one's.
func (p *prober) claim(t trial) {
	r := p.creates[p.Contract.Operation(t.request.Operation)]
	if r == nil || t.request.Body == nil || t.sound.Body == nil {
		return
	}
	if id := r.chosenIn(t.request.Body.Value); id != nil && len(jsonv.Text(id)) >= shortestWrongID && p.drew(r.chosenIn(t.sound.Body.Value)) {
		p.random = append(p.random, jsonv.Text(id))
	}
}

// survey lists a collection before the run's first creation in it, since an
// answer need not tell a new thing from an old one, as with "get or create".
func (p *prober) survey(request core.Request) error {
	r := p.creates[p.Contract.Operation(request.Operation)]
	key := collection{r, request.Via}
	if _, done := p.before[key]; r == nil || done || r.byPut() || r.position > 0 && p.parent(r) != nil && !p.lent(r) {
		return nil
	}
	ids, known := p.memory.listed.get(key)
	if p.before[key] = ids; known {
		return nil
	}
	lister := newProber(p.ctx, p.deriver, p.session, request.Via)
	lister.errand, lister.making = true, slices.Clone(p.making)
	lister.before[key] = nil
	listed, err := lister.list(r, p.pathOf(&request)[:r.position])
	if err != nil && !core.IsSkip(err) {
		return err
	}
	for _, id := range listed {
		ids = append(ids, jsonv.Text(id))
	}
	// Only the first listing is sure to be older than all that probes have made.
	first := p.memory.listed.lock(key)
	defer first.Unlock()
	if !first.known {
		first.value, first.known = ids, true
	}
	p.before[key] = first.value
	return nil
}

// tryTwice finds out whether a creation with nothing of ours in it finds a thing and
// makes none, as with a caller's own cart: then it gives one id twice in a row.
func (p *prober) tryTwice(request core.Request) error {
	op := p.Contract.Operation(request.Operation)
	r := p.creates[op]
	if r == nil || r.byPut() || r.deleter == nil && r.actions == nil || p.parent(r) != nil && !p.lent(r) {
		return nil
	}
	key := lookup{call: call{op, request.Via}}
	if request.Body != nil {
		if key.value = jsonv.Encode(request.Body.Value); r.deleter == nil && documentsStatus(op, "201") || documentsStatus(op, "202") || p.marked(request.Body.Value) {
			return nil
		}
	}
	if err := p.survey(request); err != nil {
		return err
	}
	ids, known := p.memory.found.get(key)
	if !known {
		var err error
		if ids, err = p.found(r, request); err != nil {
			return err
		}
		if p.memory.found.put(key, ids); ids != nil {
			p.memory.finders.put(op, true)
		}
	}
	for _, id := range ids {
		p.before[collection{r, request.Via}] = append(slices.Clip(p.before[collection{r, request.Via}]), jsonv.Text(id))
	}
	return nil
}

func (p *prober) found(r *resource, request core.Request) ([]any, error) {
	var answers []*core.Exchange
	request.Synthetic = true
	for range 2 {
		x, err := p.session.Do(p.ctx, p.withFreshKey(request))
		if err == nil && x.Class == core.Success {
			answers = append(answers, x)
		} else if len(answers) == 0 {
			return nil, err
		}
	}
	if path := p.pathMade(r, answers[0]); len(answers) == 2 && path != nil && jsonv.Equal(path, p.pathMade(r, answers[1])) {
		return path[r.position:], nil
	}
	for _, x := range answers {
		p.track(x)
		// It would stand in the way of the same request, if some field must be unique.
		if own := p.thingOf(x); own != nil && own.creation == x && p.remove(p.ctx, own) == nil && r.deleter != nil {
			own.removed = true
		}
	}
	return nil, nil
}

// marked reports whether a body holds something that no older thing can have.
func (p *prober) marked(body any) bool {
	for text := range jsonv.Strings(body) {
		if freeText.MatchString(text) || p.isOurs(text) {
			return true
		}
	}
	return p.drew(body)
}

// isNew reports whether a creation's id cannot be that of an older thing.
func (p *prober) isNew(r *resource, x *core.Exchange, path []any) bool {
	id := path[r.position]
	text := jsonv.Text(id)
	if p.drew(id) {
		return true
	}
	if finds, _ := p.memory.finders.get(r.creator); finds && x.Status() != http.StatusCreated && x.Request.Body != nil && !p.marked(x.Request.Body.Value) {
		return false
	}
	// The listing is the default caller's, and each caller may have ids of its own.
	if x.Request.As != "" && x.Status() == http.StatusCreated && shows(x, p.marks(x)) {
		return true
	}
	_, reused := p.memory.ours.get(idOf(r, path))
	if known, given := r.param.From(p.Params); r.byPut() || given && jsonv.Text(known) == text || !reused && slices.Contains(p.before[collection{r, x.Surface}], text) {
		return false
	}
	if x.Status() == http.StatusCreated {
		return true
	}
	// An id that only repeats what we sent, and that we did not draw, is an example's.
	if x.Request.Body != nil && jsonv.Text(r.idIn(x.Request.Body.Value)) == text {
		return false
	}
	model, _ := r.creator.Model()
	created := model.Response(http.StatusCreated)
	switch {
	case x.Status() >= http.StatusMultipleChoices, p.contradicts(r, x):
		return false
	case created == nil || created.Status != "201" || x.Status() == http.StatusAccepted:
		return true
	case x.HTTP == nil && len(model.Successes()) == 1:
		return true
	}
	// A creation is a 201 here, so any other success may have found a thing. It is
	// still ours if it holds what we have just made up.
	return (x.HTTP == nil || len(model.Successes()) == 1) && shows(x, p.marks(x))
}

// contradicts reports whether a creation's answer has other text where we sent
// something made up, and none of ours: it has found a thing, not made one.
func (p *prober) contradicts(r *resource, x *core.Exchange) bool {
	marks := p.marks(x)
	if x.Request.Body == nil || shows(x, marks) {
		return false
	}
	sent, _ := unwrapped(x.Request.Body.Value, r.noun).(map[string]any)
	got, _ := unwrapped(x.Content.Value, r.noun).(map[string]any)
	return slices.ContainsFunc(jsonv.Keys(sent), func(name string) bool {
		text, isText := got[name].(string)
		hidden := secret.NamesCredential(name) || slices.Equal(p.Contract.Idempotency.Field, jsonv.Location{}.Field(name))
		return isText && !hidden && slices.Contains(marks, jsonv.Text(sent[name])) && !strings.EqualFold(text, jsonv.Text(sent[name]))
	})
}

// marks returns the texts that only this probe can have sent.
func (p *prober) marks(x *core.Exchange) []string {
	marks := slices.Clone(p.random)
	if x.Request.Body != nil {
		for text := range jsonv.Strings(x.Request.Body.Value) {
			if freeText.MatchString(text) {
				marks = append(marks, text)
			}
		}
	}
	return marks
}

// shows reports whether an answer holds any of the marks. A server may change the
// case of a text, or cut it short.
func shows(x *core.Exchange, marks []string) bool {
	const enough = 8
	text := strings.ToLower(string(x.Text))
	return slices.ContainsFunc(marks, func(mark string) bool {
		if freeText.MatchString(mark) {
			mark = mark[:enough]
		}
		return strings.Contains(text, strings.ToLower(mark))
	})
}
