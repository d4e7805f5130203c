package probes_test

import (
	"fmt"
	"io"
	"maps"
	"net/http"
	"strings"
	"sync"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/conform/conform/internal/rig"
)

// A cabinet is an API of one resource, which checks nothing unless a spec's hook does.
type cabinet struct {
	body   string // the media type object of a creation
	status int    // of a creation
	more   string // further lines under paths, or after them
	// hook answers a request in the cabinet's place by returning a status.
	hook func(r *http.Request, body object) (int, any)

	mu     sync.Mutex
	things map[string]object
	made   int
}

const oldID = "7"

func (c *cabinet) spec() string {
	return fmt.Sprintf(`openapi: 3.1.0
info: {title: cabinet, version: "1"}
paths:
  /things:
    post:
      operationId: add
      requestBody: {content: {application/json: %s}}
      responses: {%d: {description: made}, 409: {description: taken}, default: {description: other}}
  /things/{id}:
    parameters: [&id {name: id, in: path, required: true, schema: {type: integer}}]
    get: {operationId: get, responses: &any {default: {description: any}}}
    delete: {operationId: remove, responses: *any}
  /count: {get: {operationId: count, responses: *any}}
%s`, c.body, c.status, c.more)
}

func (c *cabinet) add(body object) object {
	c.made++
	thing := object{"id": 1000 + c.made}
	maps.Copy(thing, body)
	c.things[encode(thing["id"])] = thing
	return thing
}

func (c *cabinet) answer(r *http.Request, body object) (int, any) {
	if status, value := c.hook(r, body); status != 0 {
		return status, value
	}
	id := strings.TrimPrefix(r.URL.Path, "/things/")
	switch thing := c.things[id]; {
	case r.URL.Path == "/count":
		return http.StatusOK, len(c.things)
	case r.Method == http.MethodPost && r.URL.Path == "/things":
		return c.status, c.add(body)
	case thing == nil:
		return http.StatusNotFound, nil
	case r.Method == http.MethodDelete:
		delete(c.things, id)
	}
	return http.StatusOK, c.things[id]
}

func (c *cabinet) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	text, _ := io.ReadAll(r.Body)
	body, _ := decode(text)
	c.mu.Lock()
	defer c.mu.Unlock()
	status, value := c.answer(r, dig[object](body))
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	fmt.Fprint(w, encode(value))
}

// probe runs some probes with --write, and wants the older record alone to be left.
func (c *cabinet) probe(only string, files ...rig.Files) *rig.Result {
	GinkgoHelper()
	c.things = map[string]object{oldID: {"id": 7, "host": "example.com"}}
	f := rig.NewFolder(rig.Files{"openapi.yaml": c.spec()})
	for _, more := range files {
		f.Write(more)
	}
	r := f.Judge("run", "--url", rig.Serve(c), "--write", "--only", "probe/"+only)
	c.mu.Lock()
	defer c.mu.Unlock()
	Expect(c.things).To(Equal(map[string]object{oldID: {"id": 7, "host": "example.com"}}), "%v", r)
	return r
}

const (
	anyName     = "{schema: {type: object, required: [name], properties: {name: {type: string}}}}"
	hostExample = "{example: {host: example.com}, schema: {type: object, required: [host], properties: {host: {type: string}}}}"
)

func posts(r *http.Request) bool { return r.Method == http.MethodPost }

var _ = Describe("Probes leave an older record alone", func() {
	DescribeTable("that an action's example names", func(input string) {
		c := &cabinet{body: anyName, status: http.StatusCreated, more: "  /things/{id}/merge: {post: {operationId: merge, responses: *any, " + input + "}}"}
		c.hook = func(r *http.Request, body object) (int, any) {
			if strings.HasSuffix(r.URL.Path, "/merge") {
				delete(c.things, r.URL.Query().Get("duplicate")+strings.TrimPrefix(encode(body["source"]), "null"))
				return http.StatusOK, nil
			}
			return 0, nil
		}
		Expect(c.probe("merge/valid").Exit).To(BeZero())
	},
		Entry("in its body", "parameters: [*id], requestBody: {content: {application/json: {example: {source: 7}, schema: {properties: {source: {type: integer}}}}}}"),
		Entry("in its query", "parameters: [*id, {name: duplicate, in: query, required: true, example: 7, schema: {type: integer}}]"),
	)

	DescribeTable("that a creation finds by its example", func(status int) {
		c := &cabinet{body: hostExample, status: status}
		c.hook = func(r *http.Request, body object) (int, any) {
			if posts(r) && body["host"] == "example.com" {
				return status, c.things[oldID]
			}
			return 0, nil
		}
		c.probe("add/*")
	}, Entry("with 200", http.StatusOK), Entry("with 201", http.StatusCreated))
})

var _ = Describe("Probes follow a thing's life", func() {
	It("if it appears a while after a 202", func() {
		c, due := &cabinet{body: anyName, status: http.StatusAccepted}, map[string]time.Time{}
		c.hook = func(r *http.Request, body object) (int, any) {
			if posts(r) {
				thing := c.add(object{"id": 1_000_000_000_000 + c.made})
				due["/things/"+encode(thing["id"])] = time.Now().Add(100 * time.Millisecond)
				return c.status, thing
			} else if time.Now().Before(due[r.URL.Path]) {
				return http.StatusNotFound, body
			}
			return 0, nil
		}
		Expect(c.probe("add/lifecycle").Exit).To(BeZero())
	})

	It("if its example works only once", func() {
		c := &cabinet{body: strings.ReplaceAll(hostExample, "example.com", "example.org"), status: http.StatusCreated, more: "x-conform: {operations: {add: {idempotent: true}}}"}
		c.hook = func(r *http.Request, body object) (int, any) {
			for _, thing := range c.things {
				if posts(r) && thing["host"] == body["host"] {
					return http.StatusConflict, nil
				}
			}
			return 0, nil
		}
		Expect(c.probe("add/idempotency/replay").Rules()).To(ConsistOf("idempotency/replay"))
	})
})

var _ = Describe("Probes raise no alarm", func() {
	It("where keys are kept by path, and new things answer alike", func() {
		c := &cabinet{body: anyName, status: http.StatusCreated, more: "  /things/{id}/like: {post: {operationId: like, parameters: [*id], responses: *any}}\n" +
			"x-conform: {operations: {like: {idempotent: true}}}"}
		likes := map[string]int{}
		c.hook = func(r *http.Request, _ object) (int, any) {
			if strings.HasSuffix(r.URL.Path, "/like") {
				likes[r.URL.Path]++
				return http.StatusOK, likes[r.URL.Path]
			}
			return 0, nil
		}
		Expect(c.probe("like/idempotency/other-path").Exit).To(BeZero())
	})

	It("over an example's id of something else, which a thing happens to have too", func() {
		c := &cabinet{body: "{example: {category_id: 7}, schema: {required: [category_id], properties: {category_id: {type: integer}}}}", status: http.StatusCreated}
		c.hook = func(r *http.Request, body object) (int, any) {
			if posts(r) && encode(body["category_id"]) != oldID {
				return http.StatusBadRequest, nil
			}
			return 0, nil
		}
		Expect(c.probe("add/lifecycle").Exit).To(BeZero())
	})
})

var _ = DescribeTable("Probes meet a crash", func(schema, probe string, crashes func(*cabinet, *http.Request, object) bool) {
	c := &cabinet{body: "{schema: " + schema + "}", status: http.StatusCreated, more: "x-conform: {operations: {add: {idempotent: true}}}"}
	c.hook = func(r *http.Request, body object) (int, any) {
		if crashes(c, r, body) {
			return http.StatusInternalServerError, nil
		}
		return 0, nil
	}
	Expect(c.probe(probe).Rules()).To(ContainElement("spec/server-error"))
},
	Entry("with no key", "{type: object}", "add/idempotency/no-key", func(_ *cabinet, r *http.Request, _ object) bool {
		return posts(r) && r.Header.Get("Idempotency-Key") == ""
	}),
	Entry("with a null that is allowed", "{properties: {a: {type: [string, 'null']}}}", "add/valid", func(_ *cabinet, _ *http.Request, body object) bool {
		return encode(body) == `{"a":null}`
	}),
	Entry("with a reference to nothing", "{properties: {parent_thing_id: {type: integer}}}", "add/invalid/body.parent_thing_id", func(c *cabinet, _ *http.Request, body object) bool {
		return typeOf(body["parent_thing_id"]) == "integer number" && len(encode(body["parent_thing_id"])) == 10 && c.things[encode(body["parent_thing_id"])] == nil
	}),
	Entry("on reading an optional field", "{properties: {a: {type: string}}}", "add/valid", func(c *cabinet, r *http.Request, _ object) bool {
		return r.Method == http.MethodGet && c.things[strings.TrimPrefix(r.URL.Path, "/things/")]["a"] != nil
	}),
)

var _ = DescribeTable("Probes find a constraint that is overlooked", func(schema, place, what string) {
	c := &cabinet{body: "{schema: " + schema + "}", status: http.StatusCreated, hook: func(*http.Request, object) (int, any) { return 0, nil }}
	r := c.probe("add/invalid/*")
	Expect(r.Case("probe/add/invalid/"+place).Findings).To(ContainElement(HaveField("Want", ContainSubstring(what))), "%v", r)
},
	Entry("in a later, open alternative", "{oneOf: [{required: [a], properties: {a: {type: string}}}, {required: [b], properties: {b: {type: string, maxLength: 3}}}]}", "body.b", "too long"),
	Entry("in one of two alternatives for a field",
		"{oneOf: [{required: [k], properties: {k: {const: a}, n: {type: string}}}, {required: [k], properties: {k: {const: b}, n: {type: string, maxLength: 3}}}]}", "body.n/2", "too long"),
	Entry("in a map's values", "{properties: {m: {type: object, additionalProperties: {type: string, maxLength: 3}}}}", "body.m", "an entry: one character too long"),
	Entry("in a map of a schema that holds itself",
		"{$anchor: self, type: object, properties: {n: {type: string, maxLength: 3}, m: {type: object, additionalProperties: {$ref: '#self'}}}}", "body.m", "an entry.n: one character too long"),
	Entry("in a map's names", "{properties: {m: {type: object, propertyNames: {maxLength: 9}, additionalProperties: {type: string}}}}", "body.m", "an entry's name"),
	Entry("in a list's second item", "{properties: {l: {type: array, items: {type: string, maxLength: 3}}}}", "body.l[0]", "in a second item"),
	Entry("between two fields", "{type: object, properties: {a: {type: string}, b: {type: string}}, dependentRequired: {a: [b]}}", "body", "a without b"),
)

var _ = Describe("The witness shows", func() {
	const witness = "witness: {call: count, value: $}"

	It("the effect of a refusal that a limit brings about", func() {
		fees := 0
		c := &cabinet{
			body: "{schema: {required: [amount], properties: {amount: {type: integer, minimum: 1, maximum: 999}}}}", status: http.StatusCreated,
			more: "x-conform: {refusals: {declined: {when: {$.ok: false}}}, operations: {add: {" + witness + "}}}",
		}
		c.hook = func(r *http.Request, body object) (int, any) {
			switch {
			case r.URL.Path == "/count":
				return http.StatusOK, len(c.things) + fees
			case encode(body["amount"]) == "999":
				fees++
				return http.StatusOK, object{"ok": false}
			}
			return 0, nil
		}
		Expect(c.probe("add/no-effect").Rules()).To(ContainElement("refusal/no-effect"))
	})

	It("one effect, though it adds up floats", func() {
		total, keys := 100.5, map[string]bool{}
		c := &cabinet{body: anyName, status: http.StatusCreated, more: "  /pay: {post: {operationId: pay, responses: *any}}\n" +
			"x-conform: {operations: {pay: {probe: true, idempotent: true, " + witness + "}}}"}
		c.hook = func(r *http.Request, _ object) (int, any) {
			if key := r.Header.Get("Idempotency-Key"); !posts(r) {
				return http.StatusOK, total
			} else if !keys[key] {
				keys[key], total = true, total+19.99
			}
			return http.StatusOK, "paid"
		}
		Expect(c.probe("pay/idempotency/*").Rules()).To(BeEmpty())
	})

	It("a key that callers share, where every answer is the same", func() {
		keys := map[string]bool{}
		c := &cabinet{body: anyName, status: http.StatusCreated, more: "  /mail: {post: {operationId: mail, responses: *any}}\n" +
			"x-conform: {idempotency: {scope: identity}, operations: {mail: {probe: true, idempotent: true, " + witness + "}}}"}
		c.hook = func(r *http.Request, _ object) (int, any) {
			if posts(r) {
				keys[r.Header.Get("Idempotency-Key")] = true
				return http.StatusOK, "queued"
			}
			return http.StatusOK, len(keys)
		}
		r := c.probe("mail/idempotency/scope", rig.Files{"conform.yaml": "identities: {other: {headers: {Authorization: Bearer other}}}"})
		Expect(r.Rules()).To(ConsistOf("idempotency/scope"), "%v", r)
	})
})
