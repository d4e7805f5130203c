package suites_test

import (
	"os"
	"slices"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/conform/conform/internal/rig"
	"github.com/conform/conform/reports"
)

const suiteFile = "suites/shop.yaml"

// script returns a suite of the one case c. Its steps are on the lines from 4,
// and more is the rest of its keys.
func script(more string, steps ...string) rig.Files {
	return rig.Files{suiteFile: "cases:\n- name: c\n  steps:\n  - {" + strings.Join(steps, "}\n  - {") + "}\n  " + more + "\n"}
}

func steps(list ...string) rig.Files { return script("", list...) }

const (
	create  = `call: create, save: {id: $.id}`
	byID    = `params: {id: "${id}"}`
	removal = `cleanup: [{call: remove, ` + byID + `}]`
	created = `201 {"id": "i1"}`
)

var _ = Describe("A suite", func() {
	const item = `200 {"n": 1.0, "big": 9007199254740993, "none": null, "empty": [], "list": [{"s": "a"}, {"s": "b"}], "same": [1, 1]}` +
		"\nVary: Accept, Origin\nX-Count: 10"

	DescribeTable("judges an answer",
		func(reply, expect string, want verdict) {
			s := newShop(replies{"GET /items": {reply}}, steps(`call: list, expect: {`+expect+`}`))
			s.run(want)
			Expect(s.sent()).To(HaveLen(1))
		},
		Entry(nil, missing, ``, fails("expect/success")),
		Entry(nil, `200 {"granted": false}`, `status: 200`, fails("expect/success")),
		Entry(nil, missing, `equal: {$.code: MISSING}`, fails("expect/success")),
		Entry(nil, missing, `code: [TAKEN, MISSING]`, passes()),
		Entry(nil, missing, `code: TAKEN`, fails("expect/code")),
		Entry(nil, `200 {}`, `code: TAKEN`, fails("expect/code")),
		Entry(nil, `409 {"code": "MISSING"}`, `code: MISSING`, fails("code/status")),
		Entry(nil, busy, `code: BUSY`, passes()),
		Entry(nil, busy, `exit: 5`, passes()),
		Entry(nil, `200 {"granted": false}`, `refusal: later`, passes()),
		Entry(nil, `200 {"granted": true}`, `refusal: later`, fails("expect/refusal")),
		Entry(nil, missing, `error: true`, passes()),
		Entry(nil, item, `error: true`, fails("expect/error")),
		Entry(nil, broken, `error: true`, fails("spec/server-error")),
		Entry(nil, missing, `error: false, status: 404`, fails("expect/success")),
		Entry(nil, missing, `status: 4xx`, passes()),
		Entry(nil, item, `status: [201, 204]`, fails("expect/status")),
		Entry(nil, "302\nLocation: /elsewhere", `status: 302`, passes()),
		Entry(nil, item, `headers: {vary: Origin, X-Count: '\d+', Content-Type: application/json, ETag: null}`, passes()),
		Entry(nil, item, `headers: {X-Count: 1}`, fails("expect/header")),
		Entry(nil, item, `headers: {X-Count: null}`, fails("expect/header")),
		Entry(nil, item, `headers: {ETag: '.*'}`, fails("expect/header")),
		Entry(nil, item, `text: '"big": \d{16}'`, passes()),
		Entry(nil, item, `text: ^big`, fails("expect/text")),
		Entry(nil, item, `equal: {$.n: 1, $.big: 9007199254740993, $.none: null, '$.same[*]': 1, '$.list[*].s': [a, b], '$.empty[*]': []}`, passes()),
		Entry(nil, item, `equal: {$.big: 9007199254740992}`, fails("expect/equal")),
		Entry(nil, item, `equal: {$.n: "1"}`, fails("expect/equal")),
		Entry(nil, item, `equal: {$.nothing: null}`, fails("expect/equal")),
		Entry(nil, item, `equal: {'$.empty[*]': 1}`, fails("expect/equal")),
		Entry(nil, item, `equal: {'$.list[*].s': a}`, fails("expect/equal")),
		Entry(nil, item, `match: {'$.list[*]': {required: [s]}, $.big: {minimum: 9007199254740993}}`, passes()),
		Entry(nil, item, `match: {'$.list[*].s': {const: a}}`, fails("expect/match")),
		Entry(nil, item, `match: {$.nothing: {}}`, fails("expect/match")),
		Entry(nil, `200 {"t": "${x}"}`, `equal: {$.t: "$${x}"}, match: {$.t: {const: "$${x}"}}`, passes()),
		Entry(nil, item, `absent: [$.nothing, '$.empty[*]']`, passes()),
		Entry(nil, item, `absent: $.none`, fails("expect/absent")),
		Entry(nil, "200 <p>secret</p>\nContent-Type: text/html", `absent: $.secret`, fails("expect/absent")),
	)

	DescribeTable("sends",
		func(files rig.Files, script replies, want verdict, sent ...string) {
			s := newShop(script, files)
			s.run(want)
			Expect(s.sent()).To(Equal(sent))
		},
		Entry("what it saved, in its own type",
			steps(`call: create, save: {id: $.id, to: $.to, tag: 'header:x-tag', word: 'text:"w": "(\w+)'}`,
				`call: create, body: {id: "${id}", text: "#${id}", to: "${to}", first: "${to.0}", "${word}": "${tag}"}`),
			replies{"POST /items": {`201 {"id": 12345678901234567890, "to": [true], "w": "k"}` + "\nX-Tag: t"}}, passes(),
			"POST /items", `POST /items {"first":true,"id":12345678901234567890,"k":"t","text":"#12345678901234567890","to":[true]}`),
		Entry("parameters in their style", steps(`call: GET /items, params: {tags: [a b, c], limit: 010}`), nil, passes(), "GET /items?tags=a%20b&tags=c&limit=010"),
		Entry("a form", steps(`call: submit, body: {a: x&y, n: [1, 2]}`), nil, passes(), "POST /form a=x%26y&n=1&n=2"),
		Entry("a raw body as it is", steps(`http: {method: post, path: /items, raw: '{"a": '}`), nil, passes(), `POST /items {"a":`),
		Entry("a saved value as one part of a raw path", steps(create, `http: {path: '/other/${id}?q=${id}'}`),
			replies{"POST /items": {`201 {"id": "../a?b"}`}}, passes(), "POST /items", "GET /other/..%2Fa%3Fb?q=..%2Fa%3Fb"),
		Entry("to a link, which is judged as its operation", steps(`call: create, save: {at: 'header:Location'}`, `http: {path: '${at}'}`),
			replies{"POST /items": {"201 {}\nLocation: /items/1"}, "GET /items/1": {`200 {"price": "free"}`}}, fails("spec/body"), "POST /items", "GET /items/1"),
		Entry("to a link that is relative to its request", steps(`http: {method: POST, path: /a/b/}, save: {at: 'header:Location'}`, `http: {path: '${at}/c'}`),
			replies{"POST /a/b/": {"201 {}\nLocation: 1"}}, passes(), "POST /a/b/", "GET /a/b/1/c"),
		Entry("no more polls once told to wait an hour", steps(`call: list, until: {status: 200}`),
			replies{"GET /items": {busy + "\nRetry-After: 3600"}}, verdict{exit: 3}, "GET /items"),
		Entry("nothing to an id that is a list of nothing", steps(create, `call: remove, `+byID),
			replies{"POST /items": {`201 {"id": [""]}`}}, verdict{exit: 3}, "POST /items"),
		Entry("a saved value into a path and a pattern as a literal",
			steps(create, `call: list, expect: {equal: {"$[?@.id == '${id}'].n": 1, '$[?@.id == ${id}].n': 1}, text: '"${id}"'}`),
			replies{"POST /items": {`201 {"id": "it's (a"}`}, "GET /items": {`200 [{"id": "it's (a", "n": 1}, {"n": 2}]`}}, passes(), "POST /items", "GET /items"),
		Entry("nothing after a step that fails", steps(`call: list`, create), replies{"GET /items": {missing}}, fails("expect/success"), "GET /items"),
		Entry("nothing after a value is not there to save", steps(create, `call: show, `+byID), nil, fails("expect/save"), "POST /items"),
		Entry("the next step once a rule is waived", steps(`call: show, params: {id: 1}, waive: {spec/body: known}`, `call: list`),
			replies{"GET /items/1": {`200 {"price": "free"}`}}, passes(), "GET /items/1", "GET /items"),

		Entry("polls until its condition holds, and expects of the last",
			steps(`call: list, until: {equal: {$.done: true}, every: 1ms}, expect: {equal: {$.n: 2}}`),
			replies{"GET /items": {missing, `200 {"done": false}`, `200 {"done": true, "n": 1}`}}, fails("expect/equal"), "GET /items", "GET /items", "GET /items"),
		Entry("polls that every rule judges", steps(`call: list, until: {status: 200, every: 1ms}`),
			replies{"GET /items": {broken, "200 {}"}}, fails("spec/server-error"), "GET /items", "GET /items"),
		Entry("polls until an error comes", steps(`call: list, until: {code: MISSING, every: 1ms}`),
			replies{"GET /items": {"200 {}", missing}}, passes(), "GET /items", "GET /items"),
		Entry("polls until an error goes", steps(`call: list, until: {error: false, every: 1ms}`),
			replies{"GET /items": {missing, "200 {}"}}, passes(), "GET /items", "GET /items"),
		Entry("polls until what it expects", steps(`call: list, until: {every: 1ms}, expect: {code: MISSING}`),
			replies{"GET /items": {"200 {}", missing}}, passes(), "GET /items", "GET /items"),

		Entry("its cleanup after a failure, in the written order",
			script(`cleanup: [{call: remove, `+byID+`}, {call: list}]`, create+`, expect: {status: 200}`),
			replies{"POST /items": {created}}, fails("expect/status"), "POST /items", "DELETE /items/i1", "GET /items"),
		Entry("no cleanup for what was never made", script(removal, `call: list`, create), replies{"GET /items": {missing}}, fails("expect/success"), "GET /items"),
		Entry("no cleanup for the thing that an unwanted error names", script(removal, create),
			replies{"POST /items": {`409 {"code": "TAKEN", "id": "theirs"}`}}, fails("expect/success"), "POST /items"),
		Entry("no cleanup with a var in place of a saved value", script(removal+"\nvars: {id: theirs}", create),
			replies{"POST /items": {taken}}, fails("expect/success"), "POST /items"),
		Entry("a cleanup that fails the case only by its own expect",
			script(`cleanup: [{call: remove, `+byID+`, expect: {status: 204}}]`, create), replies{"POST /items": {created}}, fails("expect/status"), "POST /items", "DELETE /items/i1"),
	)

	DescribeTable("reports a leftover",
		func(cleanup, made, removed, what string) {
			s := newShop(replies{"POST /items": {made}, "DELETE /items/i1": {removed}}, script(cleanup, create))
			r := s.Judge("run", "--url", s.url, "--no-probes")
			Expect(r.Report.Leftovers).To(ConsistOf(HaveField("What", ContainSubstring(what))))
			Expect(s.sent()[1:]).To(Or(BeEmpty(), Equal([]string{"DELETE /items/i1"})))
		},
		Entry("that could not be removed", removal, created, taken, "got 409 TAKEN"),
		Entry("whose id never came", removal, "201 {}", "", "was not sent"),
		Entry("whose id is empty", removal, `201 {"id": ""}`, "", "was not sent"),
		Entry("whose id is null in a raw path", `cleanup: [{http: {method: DELETE, path: '/items/${id}'}}]`, `201 {"id": null}`, "", "was not sent"),
		Entry("whose id is empty in a query", `cleanup: [{http: {method: DELETE, path: '/items?id=${id}'}}]`, `201 {"id": ""}`, "", "was not sent"),
	)

	It("cleans up after an interruption", func() {
		s := newShop(replies{"POST /items": {created}, "GET /items": {silence}}, script(removal, create, `call: list`))
		process, wait := s.Start("run", "--url", s.url, "--no-probes")
		Eventually(s.sent).WithTimeout(time.Minute).Should(HaveLen(2))
		Expect(process.Signal(os.Interrupt)).To(Succeed())
		Expect(wait().Exit).To(Equal(130))
		Expect(s.sent()).To(HaveExactElements("POST /items", "GET /items", "DELETE /items/i1"))
	})

	It("names what an interrupted step may have made", func() {
		s := newShop(replies{"POST /items": {silence}}, script(removal, create))
		process, wait := s.Start("run", "--url", s.url, "--no-probes")
		Eventually(s.sent).WithTimeout(time.Minute).Should(HaveLen(1))
		Expect(process.Signal(os.Interrupt)).To(Succeed())
		Expect(wait().String()).To(ContainSubstring("was not sent"))
	})

	It("points at the schema that was broken, though another is its equal", func() {
		const step = `call: list, expect: {match: {$.n: {const: 1}}}`
		s := newShop(replies{"GET /items": {`200 {"n": 1}`, `200 {"n": 2}`}}, steps(step, step))
		Expect(s.run(fails("expect/match")).Case("c").Findings).To(ConsistOf(And(HaveField("Where", suiteFile+":5:35"), HaveField("Step", 2))))
	})

	It("fails a poll that never comes true", func() {
		s := newShop(nil, steps(`call: list, until: {equal: {$.done: true}, within: 50ms, every: 10ms}`, create))
		Expect(s.run(fails("expect/until")).Case("c").Findings[0].Want).To(Equal("$.done to be true within 50ms"))
		Expect(s.sent()).To(HaveEach("GET /items"))
	})

	DescribeTable("counts parallel answers",
		func(expect string, want verdict) {
			s := newShop(replies{"POST /items": {taken, created, taken}}, script(removal, create+`, parallel: 4, expect: {`+expect+`}`))
			s.run(want)
			Expect(s.sent()).To(HaveLen(5))
			Expect(s.sent()[4]).To(Equal("DELETE /items/i1"))
		},
		Entry(nil, `tally: {success: 1, TAKEN: 3}`, passes()),
		Entry(nil, `tally: {201: 1, 4xx: 3}`, passes()),
		Entry(nil, `tally: {success: 1, error: 3, later: 0}`, passes()),
		Entry(nil, `tally: {success: 2, TAKEN: 2}`, fails("expect/tally")),
		Entry(nil, `tally: {success: 1, MISSING: 3}`, fails("expect/tally")),
		Entry(nil, ``, fails("expect/success")),
	)

	It("sends a multipart body, with its files", func() {
		s := newShop(nil, steps(`call: upload, body: {file: content, note: hi}`))
		s.run(passes())
		Expect(s.header("Content-Type")[0]).To(HavePrefix("multipart/form-data; boundary="))
		Expect(s.sent()[0]).To(And(MatchRegexp(`(?s)name="file"; filename=.*\r\n\r\ncontent\r\n`), ContainSubstring("name=\"note\"\r\n\r\nhi\r\n")))
	})

	It("gives keys: fresh, stated or none", func() {
		s := newShop(nil, steps(`call: create`, `call: create`, `call: create, key: k1`, `call: create, key: null`, `call: list`,
			`call: create, key: "${uuid}", parallel: 2`, `http: {method: POST, path: /items}, key: k2`))
		s.run(passes())
		keys := s.header("Idempotency-Key")
		Expect(keys).To(HaveExactElements(HaveLen(36), And(HaveLen(36), Not(Equal(keys[0]))), "k1", "", "", HaveLen(36), keys[5], "k2"))
	})

	It("has one ${unique} for each case, and a new ${uuid} each time", func() {
		s := newShop(nil, script(`each: [{}, {}]`, `http: {path: '/${unique}/${uuid}'}`, `http: {path: '/${unique}/${uuid}'}`))
		s.run(passes(), "--jobs", "1")
		var parts []string
		for _, line := range s.sent() {
			parts = append(parts, strings.Split(line, "/")[1:]...)
		}
		Expect(parts[0]).To(Equal(parts[2]))
		Expect(slices.Compact(slices.Sorted(slices.Values(parts)))).To(HaveLen(6))
	})

	It("speaks as each identity, and skips for one that is not given", func() {
		s := newShop(nil, script("\n- {name: d, steps: [{call: list}, {call: list, as: admin}]}", `call: list`, `call: list, as: other`, `call: list, as: none`))
		s.Write(rig.Files{"conform.yaml": "identities: {default: {headers: {Authorization: mine}}, other: {headers: {Authorization: theirs}}}"})
		Expect(s.run(passes()).Case("d").Reason).To(ContainSubstring(`"admin"`))
		Expect(s.header("Authorization")).To(Equal([]string{"mine", "theirs", ""}))
	})

	It("reads vars from the flag, the settings and itself, in that order, and the environment", func() {
		s := newShop(nil, script("\nvars: {a: suite, b: suite, c: suite}", `http: {path: '/${a}/${b}/${c}/${env.PART}'}`))
		s.Write(rig.Files{"conform.yaml": "vars: {a: settings, b: settings}"})
		s.refuses("PART is not set")
		s.Env = append(s.Env, "PART=env")
		s.run(passes(), "--var", "a=flag")
		Expect(s.sent()).To(Equal([]string{"GET /flag/settings/suite/env"}))
	})

	It("skips a case whose var is not given, even beside one of its family", func() {
		s := newShop(nil, script("\nvars: {agentA: a}", `call: list`, `http: {path: '/${agentB}'}`))
		Expect(s.run(unjudged()).Case("c").Reason).To(ContainSubstring("--var agentB=VALUE"))
		Expect(s.sent()).To(BeEmpty())
	})

	It("runs a serial case after the others", func() {
		s := newShop(nil, script("serial: true\n- {name: d, each: [{}, {}, {}], steps: [{call: list}]}", `call: create`))
		s.run(passes())
		Expect(s.sent()).To(Equal([]string{"GET /items", "GET /items", "GET /items", "POST /items"}))
	})

	Describe("with rows", func() {
		const step = `call: create, body: "${row.body}", expect: {code: "${row.code}", text: "${row.text}", match: {$.n: {maximum: "${row.most}"}}}`
		const rows = `[{"body": {"t": "$${a}"}, "code": null, "text": null, "most": 1}, {"body": 2, "code": "TAKEN", "text": "T.KEN", "most": 0}]`

		DescribeTable("makes a case of each",
			func(each, name, text, first string) {
				s := newShop(replies{"POST /items": {`201 {"n": 1}`, `409 {"code": "TAKEN", "n": 1}`}}, script("each: "+each, step))
				s.Write(rig.Files{name: text})
				r := s.run(fails("expect/match"), "--jobs", "1")
				Expect(r.Case("c/1").Outcome).To(Equal(reports.Pass))
				Expect(r.Case("c/2").Outcome).To(Equal(reports.Fail))
				Expect(s.sent()).To(Equal([]string{`POST /items {"t":"` + first + `"}`, "POST /items 2"}))
			},
			Entry("in the suite", rows, "unused", "", "${a}"),
			Entry("in a file, where they are only data", "data/rows.json", "suites/data/rows.json", rows, "$${a}"),
			Entry("in a file with a byte order mark", "rows.json", "suites/rows.json", "\uFEFF"+rows+"\r\n", "$${a}"),
			Entry("in a YAML file among the suites", "rows.yaml", "suites/rows.yaml", "# rows\n"+rows, "$${a}"),
		)

		DescribeTable("refuses a file",
			func(text string, words ...string) {
				s := newShop(nil, script("each: rows.json", step))
				s.Write(rig.Files{"suites/rows.json": text})
				s.refuses(words...)
			},
			Entry("with no rows", "[]", "has no rows"),
			Entry("that is no list", "{}", "must be a list"),
			Entry("with a row that is no map", "[{}, 1]", "rows.json:1:6: a row must be a map"),
			Entry("with a duplicate key", `[{"a": 1, "a": 2}]`, "rows.json:1:11: duplicate key"),
			Entry("with text after the list", rows+"]", "more text"),
			Entry("with a field missing", strings.Replace(rows, `"most": 0`, `"mots": 0`, 1), "with row 2 of suites/rows.json: ${row.most} has no value"),
			Entry("with an unknown code", strings.Replace(rows, `"TAKEN"`, `"TAKNE"`, 1), "row 2", `did you mean "TAKEN"?`),
			Entry("with a value that spoils a schema", strings.Replace(rows, `"most": 0`, `"most": "x"`, 1), "row 2"),
		)
	})

	It("runs raw steps without a spec", func() {
		s := newShop(replies{"GET /a": {"404 {}"}}, steps(`http: {method: PUT, path: /a, body: {n: 1}, headers: {X-A: b}}`, `http: {path: /a}, expect: {status: 404}`))
		Expect(os.Remove(s.Path + "/openapi.yaml")).To(Succeed())
		s.run(passes())
		Expect(s.sent()).To(Equal([]string{`PUT /a {"n":1}`, "GET /a"}))
		Expect(s.header("Content-Type")[0]).To(Equal("application/json"))
	})

	text := func(suite string) rig.Files { return rig.Files{suiteFile: suite} }
	expect := func(keys string) rig.Files { return steps(`call: list, expect: {` + keys + `}`) }
	DescribeTable("is refused, with a hint",
		func(files rig.Files, words ...string) {
			files["conform.yaml"] = "identities: {other: {}}\nvars: {project: p}"
			newShop(nil, files).refuses(append(words, "\nhint: ")...)
		},
		Entry(nil, text("# nothing\n"), "the suite is empty"),
		Entry(nil, text("cases: []"), "has no cases"),
		Entry(nil, text("- name: c"), `under "cases"`),
		Entry(nil, text("cases: [{name: c, steps: []}]"), "there are no steps"),
		Entry(nil, text("cases: [{name: c, steps: [list]}]"), "call: OPERATION"),
		Entry(nil, text("cases: [{name: c, steps: [{call: list}]}, {name: c, steps: [{call: list}]}]"), "duplicate case name"),
		Entry(nil, script("labels: [a/b]", `call: list`), "bad label"),
		Entry(nil, script("each: []", `call: list`), "has no rows"),
		Entry(nil, steps(`call: lsit`), `:4:12: unknown operation "lsit"`, `"list"`),
		Entry(nil, steps(`call: list, expcet: {}`), `:4:18: unknown key "expcet"`, `did you mean "expect"?`),
		Entry(nil, steps(`call: list, status: 200`), `it goes under "expect"`),
		Entry(nil, steps(`call: list, query: {limit: 1}`), `under "params"`),
		Entry(nil, steps(`call: list, http: {path: /}`), "exactly one of"),
		Entry(nil, steps(`call: list, params: {limt: 1}`), `did you mean "limit"?`),
		Entry(nil, steps(`call: show`), `needs the path parameter "id"`),
		Entry(nil, steps(`call: list, expect: 200`), "{status: 404}"),
		Entry(nil, steps(`call: list, via: cli`), "does not bind list on cli"),
		Entry(nil, steps(`call: list, as: ohter`), `did you mean "other"?`),
		Entry(nil, steps(`call: list, waive: {spec/bdy: why}`), `"spec/body"`),
		Entry(nil, steps(`call: list, until: {status: 200, within: 5}`), "give it a unit"),
		Entry(nil, steps(`call: list, until: {equal: {}}`), "would check nothing"),
		Entry(nil, steps(`call: list, save: {id: id}`), "header:Location"),
		Entry(nil, steps(`call: list, save: {uuid: $.id}`), "built in"),
		Entry(nil, steps(`call: list, parallel: 3, expect: {tally: {success: 2}}`), "adds up to 2"),
		Entry(nil, steps(`http: GET /items`), "{method: GET, path: /tasks}"),
		Entry(nil, steps(`http: {path: items}`), `must start with "/"`),
		Entry(nil, steps(`http: {path: /items}, body: {}`), `inside "http"`),
		Entry(nil, steps(`http: {path: /items}, expect: {exit: 1}`), "for cli only"),
		Entry(nil, steps(`exec: {args: task list}`), "no shell"),
		Entry(nil, steps(`exec: {files: {../a: b}}`), "not inside the scratch folder"),
		Entry(nil, steps(`exec: {}, save: {a: 'header:A'}`), "only HTTP has headers"),
		Entry(nil, expect(`tally: {success: 1}`), `needs "parallel"`),
		Entry(nil, expect(`code: MISING`), `did you mean "MISSING"?`),
		Entry(nil, expect(`code: `), "would check nothing"),
		Entry(nil, expect(`refusal: latter`), `did you mean "later"?`),
		Entry(nil, expect(`status: ok`), "not an HTTP status"),
		Entry(nil, expect(`body: {a: 1}`), "equal: {$.state: open}"),
		Entry(nil, expect(`save: {a: $.a}`), `beside "expect"`),
		Entry(nil, expect(`equal: {}`), "would check nothing"),
		Entry(nil, expect(`equal: {id: 1}`), "bad JSONPath"),
		Entry(nil, expect(`text: ""`), "matches anything"),
		Entry(nil, expect(`text: "("`), "regular expression"),
		Entry(nil, expect(`match: {$.a: {minimun: 1}}`), `did you mean "minimum"?`),
		Entry(nil, steps(create, `call: show, params: {id: ${id}}`), "quote it"),
		Entry(nil, steps(create, `call: show, params: {id: $id}`), "looks like ${id}"),
		Entry(nil, steps(create, `http: {path: '/items/{{id}}'}`), "looks like ${id}"),
		Entry(nil, steps(`call: show, `+byID, create), "before the step that saves it"),
		Entry(nil, steps(create, `call: show, `+byID, `http: {path: '/${ID}'}`), "did you mean ${id}?"),
		Entry(nil, steps(`http: {path: '/${projet}'}`), "did you mean ${project}?"),
		Entry(nil, steps(`http: {path: '/${ENV.HOME}'}`), "did you mean ${env.HOME}?"),
		Entry(nil, steps(`http: {path: '/${uuid.txt}'}`), "write ${uuid}.txt"),
		Entry(nil, steps(`http: {path: '/${ id }'}`), "bad reference"),
		Entry(nil, steps(`http: {path: '/${row.id}'}`), `needs "each"`),
		Entry(nil, script("each: [{id: 1}]", `call: show, `+byID), "did you mean ${row.id}?"),
	)
})
