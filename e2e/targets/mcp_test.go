//go:build unix

package targets_test

import (
	"context"
	"encoding/json"
	"net/http"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/conform/conform/internal/rig"
	"github.com/conform/conform/reports"
)

const (
	inJSON   = "application/json"
	inEvents = "text/event-stream"
	echo     = `{tool: {name: echo, arguments: {n: 9007199254740993}}, expect: {equal: {$.n: 9007199254740993}}}`
)

func tool(name string) string { return `{tool: {name: "` + name + `"}}` }

func overStdio(kind string) func() string { return func() string { return stdio(kind) } }

func overHTTP(kind, mediaType string) func() string {
	return func() string { return streamable(kind, mediaType) }
}

var _ = DescribeTableSubtree("An MCP server", func(start func() string) {
	It("has its codes read wherever the contract says, and its numbers kept whole", func() {
		f := suite(1, echo, `{tool: {name: structured}, expect: {code: GONE}}`, `{tool: {name: text}, expect: {code: GONE}}`)
		f.Write(rig.Files{"contract.yaml": "envelope: {code: $.error.code}\ncodes: {GONE: {}}\nmcp: {errors: json}"})
		passes(run(f, "--mcp", start(), "--contract", "contract.yaml"))
		f = suite(1, `{tool: {name: prose}, expect: {code: GONE}}`)
		f.Write(rig.Files{"contract.yaml": "codes: {GONE: {}}\nmcp: {errors: {code: 'Error (\\w+):'}}"})
		passes(run(f, "--mcp", start(), "--contract", "contract.yaml"))
	})

	It("fails by the rule that names each flaw", func() {
		flaws := map[string]string{
			"null": "mcp/answered", "empty": "mcp/answered", "both": "mcp/answered", "deep": "mcp/answered",
			"protocol": "mcp/is-error", "misfit": "mcp/output-schema", // both are on the second page of tools
		}
		text := "cases:\n"
		for name := range flaws {
			text += `  - {name: "` + name + `", steps: [` + tool(name) + "]}\n"
		}
		r := run(rig.NewFolder(rig.Files{"suite.yaml": text}), "--mcp", start(), "--jobs", "1")
		for name, rule := range flaws {
			Expect(r.Case(name).Findings).To(ContainElement(HaveField("Rule", rule)), name)
		}
	})
},
	Entry("on stdio, with a handshake", overStdio("legacy")),
	Entry("on stdio, with none", overStdio("modern")),
	Entry("in JSON, with a handshake", overHTTP("legacy", inJSON)),
	Entry("in JSON, with none", overHTTP("modern", inJSON)),
	Entry("in events, with a handshake", overHTTP("legacy", inEvents)),
	Entry("in events, with none", overHTTP("modern", inEvents)),
)

var _ = Describe("An MCP server", func() {
	DescribeTable("may notify and ask before it answers", func(start func() string) {
		passes(run(suite(1, tool("chatty")), "--mcp", start()))
	}, Entry("on stdio", overStdio("legacy")), Entry("in events", overHTTP("legacy", inEvents)))

	DescribeTable("of an older revision may meet server/discover", func(kind string) {
		passes(run(suite(1, echo), "--mcp", stdio(kind)))
	}, Entry("with silence", "deaf"), Entry("by ending", "brittle"))

	DescribeTable("on the official SDK is understood", func(options mcp.StreamableHTTPOptions, revision string) {
		server := mcp.NewServer(&mcp.Implementation{Name: "echo"}, nil)
		input := json.RawMessage(`{"type": "object", "properties": {"city": {"type": "string", "x-mcp-header": "City"}}}`)
		server.AddTool(&mcp.Tool{Name: "echo", InputSchema: input}, func(_ context.Context, r *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: r.Extra.Header.Get("Mcp-Protocol-Version")}}}, nil
		})
		url := rig.Serve(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &options))
		passes(run(suite(3, `{tool: {name: echo, arguments: {city: " Zürich"}}, expect: {text: "`+revision+`"}}`), "--mcp", url))
	},
		Entry("with sessions", mcp.StreamableHTTPOptions{}, "2025-11-25"),
		Entry("without", mcp.StreamableHTTPOptions{Stateless: true}, "2026-07-28"),
		Entry("without, in JSON", mcp.StreamableHTTPOptions{Stateless: true, JSONResponse: true}, "2026-07-28"),
	)

	It("has only the tools called that are bound or named, whatever it says of the others", func() {
		f := suite(1, tool("named"))
		f.Write(rig.Files{"contract.yaml": "operations: {GET /echo: {tool: echo}}"})
		r := f.Judge("run", "suite.yaml", "--write", "--contract", "contract.yaml", "--mcp", stdio("legacy"))
		Expect(strings.Fields(f.Read("calls"))).To(And(ContainElement("named"), HaveEach(BeElementOf("named", "echo"))), "%v", r)
	})

	It("fails if it prints junk", func() {
		fails(run(suite(1, tool("junk")), "--mcp", stdio("legacy")), "mcp/stdout", "Listening on stdio")
	})

	It("fails in bounded memory if it prints nothing but junk", func() {
		r := run(suite(2, echo), "--mcp", stdio("babbling"), "--timeout", brief)
		Expect(r.Exit).To(Equal(reports.ExitFailed))
		Expect(r.Rules()).To(ConsistOf("mcp/stdout", "mcp/answered"))
		staysSmall(r)
	})

	DescribeTable("fails if it stays silent", func(kind, step string) {
		fails(run(suite(2, step), "--mcp", stdio(kind), "--timeout", "1s"), "mcp/answered", "no answer within")
	}, Entry("from the start", "silent", echo), Entry("at a call", "legacy", tool("silent")))

	DescribeTable("fails in bounded memory if a message never ends", func(start func() string) {
		r := run(suite(4, tool("endless")), "--mcp", start())
		fails(r, "mcp/answered", "more than the limit of 64 MiB")
		staysSmall(r)
	}, Entry("on stdio", overStdio("endless")), Entry("in events", overHTTP("modern", inEvents)))

	It("fails the run if it prints junk after its last answer", func() {
		f := suite(1, echo)
		f.Write(rig.Files{"server": "#!/bin/sh\n" + stdio("legacy") + "\necho goodbye\n"})
		r := run(f, "--mcp", "./server")
		Expect(r.Exit).To(Equal(reports.ExitFailed), "%v", r)
		Expect(r.Report.Findings).To(ConsistOf(HaveField("Rule", "mcp/stdout")))
	})

	It("fails if its list of tools never ends", func() {
		fails(run(suite(1, echo), "--mcp", stdio("paging")), "mcp/answered", "pages without end")
	})

	It("cannot be judged once it has ended, and its last words are shown", func() {
		cannotJudge(run(suite(3, tool("exit")), "--mcp", stdio("legacy"), "--jobs", "1"), `exit 7, after saying "out of luck"`)
	})

	It("fails if a header of its answer repeats a credential", func() {
		fails(run(suite(1, echo), "--mcp", streamable("modern", inJSON), "--header", "X-Api-Key: 4f9a1c77e2"), "leak/credential", "the header X-Caller")
	})

	It("cannot be judged at a URL that is something else", func() {
		cannotJudge(run(suite(1, echo), "--mcp", serve(answerOK)), "no JSON-RPC response")
		moved := rig.Serve(http.RedirectHandler("/mcp/", http.StatusTemporaryRedirect))
		cannotJudge(run(suite(1, echo), "--mcp", moved+"/mcp"), "a redirect to /mcp/")
	})

	It("is ended if it stays after the run", func() {
		f := suite(1, echo)
		passes(run(f, "--mcp", stdio("clinging")))
		ended(f, "pid")
	})
})
