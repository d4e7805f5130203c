package schema_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/jsonv"
	"github.com/conform/conform/internal/refs"
	"github.com/conform/conform/internal/schema"
	"github.com/conform/conform/internal/source"
)

const (
	tasksSchema = `
type: array
items:
  type: object
  required: [id, title, state, revision]
  properties:
    id: {type: string, format: uuid}
    title: {type: string, maxLength: 200}
    state: {enum: [open, claimed, done]}
    revision: {type: integer, minimum: 1}
    priority: {type: integer, format: int32}
    owner: {type: string, nullable: true, pattern: '^[a-z-]+$'}
    created: {type: string, format: date-time}
    labels: {type: array, items: {type: string}}
    notes: {type: string}`
	task = `{"id":"2eb8aa08-aa98-11ea-b4aa-73b441d16380","title":"Write the release notes","state":"open","revision":12,"priority":3,` +
		`"owner":"agent-a","created":"2027-01-02T03:04:05Z","labels":["docs","release"],"notes":"Cover the new commands and the changes to the exit codes, with an example each."}`
)

func BenchmarkAnswer(b *testing.B) {
	root, err := source.Parse(&core.File{Name: "tasks.yaml", Text: []byte(tasksSchema)})
	if err != nil {
		b.Fatal(err)
	}
	index, err := refs.Load(root, false, nil)
	if err != nil {
		b.Fatal(err)
	}
	s := schema.NewCompiler(index, true).Schema(root, schema.Response)
	for _, size := range []int{300, 1 << 20, 50 << 20} {
		text := []byte("[" + strings.Repeat(task+",", size/len(task)-1) + task + "]")
		b.Run(fmt.Sprintf("decode/%d", size), func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				jsonv.Decode(text)
			}
		})
		b.Run(fmt.Sprintf("judge/%d", size), func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				if violations, err := s.Validate(jsonv.Decode(text).Value); err != nil || violations != nil {
					b.Fatal(violations, err)
				}
			}
		})
	}
}
