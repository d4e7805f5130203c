package draft

import (
	"slices"
	"strings"
)

// suite drafts a few reads. A suite runs as written, so none of it writes.
func (d *drafter) suite() []byte {
	reads := slices.DeleteFunc(d.reads(), func(op *operation) bool {
		ids, others := op.needs()
		return ids != nil || others != nil
	})
	working := slices.DeleteFunc(slices.Clone(reads), func(op *operation) bool { return !d.works(op) })
	if len(working) > 0 {
		reads = working
	}
	var cases lines
	for _, op := range reads[:min(ofEachKind, len(reads))] {
		step := lines{"call: " + quote(op.key)}
		if !d.works(op) {
			step = append(step, remarked("expect: {status: [2xx, 3xx, 4xx]}", "not yet seen to work; remove this to demand a success"))
		}
		cases = append(cases, testCase("smoke/"+op.key, step.item())...)
	}
	if cases == nil {
		cases = append(prose("Every read of this API needs input. This case is skipped until you name one that works: --var path=/things/1"),
			testCase("smoke/read", lines{`http: {method: GET, path: "${path}"}`}.item())...)
	}
	return document(
		prose("A first suite, drafted by conform init. Probes already try each operation by itself; a suite is for what takes several steps, "+
			"or knowledge of your own. A step must succeed unless it expects something else, and every rule judges its answer."),
		append(cases, d.roundTrip().offered()...).under("cases"))
}

func testCase(name string, steps lines) lines {
	return append(lines{"name: " + quote(name)}, steps.under("steps")...).item()
}

// works reports whether a read was seen to succeed without credentials, and so will in any run.
func (d *drafter) works(op *operation) bool {
	return slices.ContainsFunc(d.seen, func(s *sighting) bool {
		object, _ := s.body.(map[string]any)
		return s.op == op && s.anonymous && s.situation == "" && s.succeeded() && flagOfBody(object) == nil
	})
}

// roundTrip returns a case that makes a thing, reads it and removes it, as a pattern to follow.
func (d *drafter) roundTrip() lines {
	byRoute := map[string]*operation{}
	for _, op := range d.operations {
		byRoute[op.Method+" "+strings.TrimRight(op.Template.Shape(), "/")] = op
	}
	for _, create := range d.operations {
		item := strings.TrimRight(create.Path, "/") + "/{}"
		read, remove := byRoute["GET "+item], byRoute["DELETE "+item]
		if create != byRoute["POST "+strings.TrimRight(create.Path, "/")] || read == nil || create.model.Body == nil {
			continue
		}
		call := func(op *operation) lines {
			return lines{"call: " + quote(op.key), "params: {" + quote(literal(op.Template.Names()[0])) + `: "${id}"}`}.item()
		}
		steps := append(lines{"call: " + quote(create.key), remarked("body: {}", "fill this in"), "save: {id: $.id}"}.item(), call(read)...)
		example := testCase("smoke/create-then-read", steps)
		if remove != nil {
			example = append(example, call(remove).under("cleanup").prefixed("  ")...)
		}
		return example
	}
	return nil
}
