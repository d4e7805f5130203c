package coord_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/conform/conform/internal/reference"
	"github.com/conform/conform/internal/reference/coord"
)

func TestCoord(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "coord")
}

const token = "coord-demo-token-a-5f1c"

// A daemon is the URL of a server that lives as long as the spec.
type daemon string

func start(fault string) daemon {
	server := httptest.NewServer(coord.NewServer(fault))
	DeferCleanup(server.Close)
	return daemon(server.URL)
}

func (d daemon) send(method, path, key, body string) *reference.Answer {
	GinkgoHelper()
	r, err := http.NewRequest(method, string(d)+path, strings.NewReader(body))
	Expect(err).NotTo(HaveOccurred())
	r.Header = http.Header{"Authorization": {"Bearer " + token}, "Content-Type": {"application/json"}, reference.KeyHeader: {key}}
	response, err := http.DefaultClient.Do(r)
	Expect(err).NotTo(HaveOccurred())
	data, err := io.ReadAll(response.Body)
	Expect(err).NotTo(HaveOccurred())
	Expect(response.Body.Close()).To(Succeed())
	return &reference.Answer{Status: response.StatusCode, Header: response.Header, Body: data}
}

func (d daemon) tasks() any {
	GinkgoHelper()
	return d.send("GET", "/v1/tasks", "", "").Get("tasks")
}

var _ = Describe("the daemon", func() {
	DescribeTable("rejects a request, with no effect",
		func(method, path, body, code string) {
			d := start("")
			Expect(d.send(method, path, "", body).Code()).To(Equal(code))
			Expect(d.tasks()).To(BeEmpty())
		},
		Entry("with no body", "POST", "/v1/tasks", "", "BAD_REQUEST"),
		Entry("with junk after the JSON", "POST", "/v1/tasks", `{"title":"t"} x`, "BAD_REQUEST"),
		Entry("with a number in quotes", "POST", "/v1/tasks", `{"title":"t","priority":"2"}`, "BAD_REQUEST"),
		Entry("with a fraction", "POST", "/v1/tasks", `{"title":"t","priority":2.5}`, "BAD_REQUEST"),
		Entry("with a null", "POST", "/v1/tasks", `{"title":"t","due":null}`, "BAD_REQUEST"),
		Entry("with a day that does not exist", "POST", "/v1/tasks", `{"title":"t","due":"2031-02-30"}`, "BAD_REQUEST"),
		Entry("with a bad item", "POST", "/v1/tasks", `{"title":"t","labels":[""]}`, "BAD_REQUEST"),
		Entry("with too large a body", "POST", "/v1/tasks", strings.Repeat(" ", 8193), "PAYLOAD_TOO_LARGE"),
		Entry("with an empty filter", "GET", "/v1/tasks?state=", "", "BAD_REQUEST"),
		Entry("with a slash in the id", "GET", "/v1/tasks/a%2Fb", "", "BAD_REQUEST"),
		Entry("without its required key", "POST", "/v1/leases", `{"resource":"r","mode":"shared"}`, "BAD_REQUEST"),
		Entry("for an unknown id", "GET", "/v1/tasks/t_0000000000000000", "", "NOT_FOUND"),
		Entry("for an unknown path", "GET", "/v2", "", "NOT_FOUND"),
	)

	It("counts a length in code points", func() {
		Expect(start("").send("POST", "/v1/tasks", "", `{"title":"`+strings.Repeat("😀", 120)+`"}`).Status).To(Equal(201))
	})

	It("replays a key whatever the order of the fields, and guards it", func() {
		d := start("")
		first := d.send("POST", "/v1/tasks", "k", `{"title":"t","priority":2}`)
		replay := d.send("POST", "/v1/tasks", "k", `{"priority":2, "title":"t"}`)
		Expect(replay.Body).To(Equal(first.Body))
		Expect(replay.Header.Get("Location")).To(Equal(first.Header.Get("Location")))
		Expect(d.send("POST", "/v1/tasks", "k", `{"title":"u"}`).Code()).To(Equal("IDEMPOTENCY_MISMATCH"))
		Expect(d.tasks()).To(HaveLen(1))
	})

	DescribeTable("under simultaneous duplicates",
		func(fault string, oneEffect bool) {
			d := start(fault)
			var wg sync.WaitGroup
			for range 16 {
				wg.Go(func() {
					defer GinkgoRecover()
					d.send("POST", "/v1/tasks", "k", `{"title":"t"}`)
				})
			}
			wg.Wait()
			tasks, _ := d.tasks().([]any)
			once := len(tasks) == 1
			Expect(once).To(Equal(oneEffect), "%d tasks", len(tasks))
		},
		Entry("has one effect", "", true),
		Entry("has several behind identical replays", "replay-runs-handler", false),
	)

	It("ends a wait when the task changes", func() {
		d := start("")
		task := d.send("POST", "/v1/tasks", "", `{"title":"t"}`).Header.Get("Location")
		matched := make(chan any, 1)
		go func() {
			defer GinkgoRecover()
			matched <- d.send("GET", task+"/wait?state=done&timeout_ms=5000", "", "").Get("matched")
		}()
		Consistently(matched, "30ms").ShouldNot(Receive())
		d.send("PATCH", task, "", `{"state":"done"}`)
		Eventually(matched, "3s").Should(Receive(BeTrue()))
	})
})
