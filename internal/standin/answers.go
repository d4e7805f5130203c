package standin

import (
	"cmp"
	"net/http"
	"strconv"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/conform/conform/internal/contract"
	"github.com/conform/conform/internal/generate"
	"github.com/conform/conform/internal/jsonv"
	"github.com/conform/conform/internal/schema"
	"github.com/conform/conform/internal/spec"
	"github.com/conform/conform/internal/template"
)

// An Answer is what the stand-in does with a request.
type Answer struct {
	// Arrived is set on an answer that is held back, and closes when it is asked for.
	Arrived <-chan struct{}
	arrive  func()

	status int
	header map[string]string
	body   any
}

// Hold returns an answer that never comes.
func Hold() Answer {
	arrived := make(chan struct{})
	return Answer{Arrived: arrived, arrive: sync.OnceFunc(func() { close(arrived) })}
}

func jsonAnswer(status int, body any) Answer {
	return Answer{status: status, header: map[string]string{"Content-Type": spec.JSON}, body: body}
}

// invent returns a value that fits as many of the schemas as it can, the first above all.
func invent(schemas ...*jsonschema.Schema) any {
	for ; len(schemas) > 0; schemas = schemas[:len(schemas)-1] {
		if value, ok := (generate.Generator{}).Value("", schemas...); ok {
			if _, isText := value.(string); !isText {
				return value
			}
		}
	}
	return map[string]any{}
}

// Success returns a documented success of an operation, which may be nil.
func Success(op *contract.Operation) Answer {
	if op == nil || len(op.SuccessSchemas()) == 0 {
		return jsonAnswer(http.StatusOK, map[string]any{})
	}
	model, _ := op.Model()
	status, err := strconv.Atoi(model.Successes()[0].Status)
	if err != nil {
		status = http.StatusOK
	}
	if status == http.StatusNoContent {
		return Answer{status: status}
	}
	return jsonAnswer(status, invent(op.SuccessSchemas()[0].Compiled()))
}

func meet(condition contract.Condition, body any) any {
	for _, term := range condition {
		if at := term.Path.First(); at != nil && term.AnyOf[0] == nil {
			body = at.Delete(body)
		} else if at != nil {
			body = at.Set(body, term.AnyOf[0])
		}
	}
	return body
}

// Refusal returns a refusal as an operation would send it.
func Refusal(r *contract.Refusal, op *contract.Operation) Answer {
	var documented *jsonschema.Schema
	if model, _ := op.Model(); model.Response(http.StatusOK) != nil {
		if media := model.Response(http.StatusOK).Content.Preferred(); media != nil {
			documented = media.Schema.Compiled()
		}
	}
	return jsonAnswer(http.StatusOK, meet(r.When, invent(r.Schema.Compiled(), documented)))
}

// Error returns the envelope of a code.
func Error(c *contract.Contract, row *contract.Code) Answer {
	e := c.Envelope
	body := meet(e.When, invent(e.Schema.Compiled(), row.Schema.Compiled()))
	set := func(path contract.Stated[*jsonv.Path], value any) {
		if path.Set() && path.Value.First() != nil {
			body = path.Value.First().Set(body, value)
		}
	}
	set(e.Message, "The stand-in was told to answer so.")
	set(e.Retryable, row.Retryable.Value)
	set(e.RequestID, template.UUID())
	// A code of digits is a number, unless the schema wants it as text.
	if set(e.Code, row.Name); jsonv.Rat(jsonv.Decode([]byte(row.Name)).Value) != nil {
		asText := body
		set(e.Code, jsonv.Decode([]byte(row.Name)).Value)
		if e.Schema != nil && schema.Breaks(e.Schema.Compiled(), body) {
			body = asText
		}
	}
	answer := jsonAnswer(http.StatusBadRequest, body)
	answer.header["Content-Type"] = cmp.Or(e.MediaType.Value, spec.JSON)
	if row.Retryable.Value {
		answer.status, answer.header["Retry-After"] = http.StatusServiceUnavailable, "0"
	}
	if row.Status.Set() {
		answer.status = row.Status.Value[0]
	}
	return answer
}
