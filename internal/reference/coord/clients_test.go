package coord_test

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/conform/conform/internal/reference"
	"github.com/conform/conform/internal/reference/coord"
)

func (d daemon) getenv(name string) string {
	return map[string]string{"COORD_URL": string(d), "COORD_TOKEN": token}[name]
}

func (d daemon) cli(ctx context.Context, args ...string) (exit int, stdout, stderr *reference.Answer) {
	var out, errs bytes.Buffer
	exit = coord.RunCLI(ctx, "", args, d.getenv, strings.NewReader(""), &out, &errs)
	return exit, &reference.Answer{Body: out.Bytes()}, &reference.Answer{Body: errs.Bytes()}
}

var _ = Describe("the CLI", func() {
	It("passes values on unchanged", func(ctx SpecContext) {
		exit, stdout, _ := start("").cli(ctx, "task", "create", "--title", "--2 ", "--priority=2", "--labels", `["a"]`)
		Expect(exit).To(Equal(0))
		Expect(stdout.Get("title")).To(Equal("--2 "))
		Expect(stdout.Get("priority")).To(BeEquivalentTo(2))
	})

	DescribeTable("exits with",
		func(ctx SpecContext, args string, want int, code string) {
			exit, _, stderr := start("").cli(ctx, strings.Fields(args)...)
			Expect(exit).To(Equal(want))
			Expect(stderr.Code()).To(Equal(code))
		},
		Entry("0 for a refusal", "admit --action deploy --resource r", 0, ""),
		Entry("2 for an unknown command", "task polish", 2, ""),
		Entry("2 for an unknown flag", "doctor --polish", 2, ""),
		Entry("2 for a missing id", "task show", 2, ""),
		Entry("2 for an id that looks like a flag", "task show -- --help", 2, "BAD_REQUEST"),
		Entry("4 for a missing task", "task show t_0000000000000000", 4, "NOT_FOUND"),
	)

	DescribeTable("sends a keyed write",
		func(ctx SpecContext, status int, code string, attempts, want int) {
			keys := make(chan string, 10)
			backend := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				keys <- r.Header.Get(reference.KeyHeader)
				w.WriteHeader(status)
				_, _ = io.WriteString(w, `{"error":{"code":"`+code+`"}}`)
			}))
			DeferCleanup(backend.Close)
			exit, _, _ := daemon(backend.URL).cli(ctx, "task", "create", "--title=t")
			Expect(exit).To(Equal(want))
			Expect(keys).To(HaveLen(attempts))
			first := <-keys
			Expect(first).NotTo(BeEmpty())
			for range attempts - 1 {
				Expect(<-keys).To(Equal(first))
			}
		},
		Entry("three times with one key if the code is retryable", 429, "RATE_LIMITED", 3, 5),
		Entry("once if it conflicts", 409, "CONFLICT", 1, 3),
		Entry("once if the code is unknown", 418, "NEWER", 1, 1),
	)

	It("reports a daemon that has stopped", func(ctx SpecContext) {
		stopped := httptest.NewServer(coord.NewServer(""))
		stopped.Close()
		exit, _, stderr := daemon(stopped.URL).cli(ctx, "doctor")
		Expect(exit).To(Equal(5))
		Expect(stderr.Code()).To(Equal("DAEMON_UNREACHABLE"))
	})

	It("exits 130 when interrupted", func(spec SpecContext) {
		ctx, cancel := context.WithCancel(spec)
		cancel()
		exit, _, _ := start("").cli(ctx, "doctor")
		Expect(exit).To(Equal(130))
	})
})

var _ = Describe("the MCP server", func() {
	It("answers with results, and keeps the envelope for bad arguments", func(ctx SpecContext) {
		d := start("")
		serverIn, clientOut := io.Pipe()
		clientIn, serverOut := io.Pipe()
		served := make(chan error, 1)
		go func() { served <- coord.ServeMCP(ctx, "", d.getenv, serverIn, serverOut) }()
		session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).
			Connect(ctx, &mcp.IOTransport{Reader: clientIn, Writer: clientOut}, nil)
		Expect(err).NotTo(HaveOccurred())

		Expect(session.CallTool(ctx, &mcp.CallToolParams{Name: "create_task", Arguments: reference.Object{"title": "t"}})).
			To(HaveField("StructuredContent", HaveKeyWithValue("title", "t")))
		Expect(session.CallTool(ctx, &mcp.CallToolParams{Name: "list_tasks", Arguments: reference.Object{"limit": "2"}})).
			To(And(HaveField("IsError", true),
				HaveField("StructuredContent", HaveKeyWithValue("error", HaveKeyWithValue("code", "BAD_REQUEST")))))

		Expect(session.Close()).To(Succeed())
		Eventually(served, "3s").Should(Receive(BeNil()))
	})
})
