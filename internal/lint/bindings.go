package lint

import "slices"

// bindings reports a command line that reads a field which the body does not have.
// No request could fill it, so every case of that operation would be skipped.
func (l *linter) bindings() {
	for _, op := range l.Contract.Operations {
		model, flaw := op.Model()
		if op.Command == nil || flaw != nil || model.Body == nil || len(model.Body.Content) == 0 {
			continue
		}
		fields := model.Body.Content.Preferred().Schema.Properties()
		for _, word := range op.Command {
			for _, ref := range word.Refs() {
				if ref.Head == "body" && len(ref.Tail) > 0 && fields != nil && !slices.Contains(fields, ref.Tail[0]) {
					l.warnf(ref.Where, "the body of %s has no field %q", op.Name, ref.Tail[0]).Suggest(ref.Tail[0], fields)
				}
			}
		}
	}
}
