// Package probes_test runs the probes, with no suite, against small APIs in
// styles unlike those of the reference contracts.
package probes_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/conform/conform/internal/rig"
	"github.com/conform/conform/reports"
)

func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == cliWord {
		os.Exit(fixtureCLI(os.Args[2:]))
	}
	rig.Main(m)
}

func TestProbes(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "probes")
}

// project returns a user's folder for a server: its spec, and its callers.
func project(s *server) *rig.Folder {
	identities := object{}
	for _, caller := range callers() {
		identities[caller] = s.credentials(secretOf(caller))
	}
	dig[object](identities, "revoked")["gets"] = map[bool]any{false: 403, true: "revoked"}[s.name == "chat"]
	return rig.NewFolder(rig.Files{"openapi.yaml": encode(s.root), "conform.yaml": encode(object{"identities": identities})})
}

func (s *server) harm() (harmful []entry) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(s.log), func(e entry) bool { return e.harmed == nil })
}

// state returns the records as they are now.
func (s *server) state() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return encode(s.records)
}

func skips(r *rig.Result) (names []string) {
	for _, c := range r.Report.Cases {
		if c.Outcome == reports.Skip {
			names = append(names, c.Name+": "+c.Reason)
		}
	}
	return names
}

// planted runs some probes against a server with a fault.
func planted(name string, f fault, only string) (*server, *rig.Result) {
	s := newServer(styles()[slices.IndexFunc(styles(), func(st style) bool { return st.name == name })], f)
	return s, project(s).Judge("run", "--url", rig.Serve(s), "--write", "--strict", "--only", only)
}

var _ = Describe("A correct API", func() {
	for _, st := range styles() {
		It("passes twice in a row, with no skip and no trace: "+st.name, func() {
			s := newServer(st, fault{})
			folder, url, before := project(s), rig.Serve(s), s.state()
			for seed := range 2 {
				r := folder.Judge("run", "--url", url, "--write", "--strict", "--seed", fmt.Sprint(seed))
				Expect(r.Exit).To(BeZero(), "%v", r)
				Expect(skips(r)).To(BeEmpty())
				Expect(r.Report.Coverage.Operations.Missing).To(BeEmpty())
				Expect(r.Report.Leftovers).To(BeEmpty())
				Expect(s.harm()).To(BeEmpty())
				Expect(s.state()).To(Equal(before))
			}
		})
	}
})

var _ = Describe("A server that overlooks one constraint", func() {
	for _, st := range styles() {
		It("is caught at each: "+st.name, func() {
			d := readDocument(st.name)
			var missed []string
			for _, op := range d.operations() {
				for _, in := range op.inputs {
					lapses := d.constraints(in.schema, in.place(), in.in != "body" || !strings.HasSuffix(op.mediaType, "json"))
					if in.required && in.in != "body" {
						lapses = append(lapses, constraint{in.place(), "required"})
					}
					for _, lapse := range lapses {
						// A bad id may as well be called missing, and a missing key has a probe of its own.
						if in.in == "path" || lapse.place == "body.request_key" {
							continue
						}
						place, _, _ := strings.Cut(strings.TrimSuffix(lapse.place, ".*"), "[")
						if _, r := planted(st.name, fault{operation: op.name, lapse: lapse}, "probe/"+op.name+"/invalid/"+place+"*"); r.Report == nil || !slices.Contains(r.Rules(), "input/invalid") {
							missed = append(missed, fmt.Sprint(op.name, lapse))
						}
					}
				}
			}
			Expect(missed).To(BeEmpty())
		})
	}
})

var _ = DescribeTable("A fault on one operation",
	func(api, operation, name, probe, rule string) {
		s, r := planted(api, fault{operation: operation, name: name}, "probe/"+probe)
		Expect(r.Exit).To(Equal(1), "%v", r)
		Expect(r.Rules()).To(ContainElement(rule), "%v", r)
		Expect(s.harm()).To(BeEmpty())
	},
	EntryDescription("%s: %s %s fails probe/%s by %s"),

	Entry(nil, "kennel", "getDog", "mistypes", "getDog/valid", "spec/body"),
	Entry(nil, "library", "listBooks", "mistypes", "listBooks/valid", "spec/body"),
	Entry(nil, "library", "recallBook", "mistypes", "recallBook/valid", "spec/body"),
	Entry(nil, "builds", "getBuild", "mistypes", "getBuild/valid", "spec/body"),
	Entry(nil, "kennel", "getDog", "crashes the second time", "addDog/lifecycle", "spec/server-error"),
	Entry(nil, "kennel", "listDogs", "crashes at size=large", "listDogs/valid", "spec/server-error"),
	Entry(nil, "kennel", "addDog", `crashes at "chip"`, "addDog/valid", "spec/server-error"),
	Entry(nil, "payments", "charge", "crashes at amount=99999", "charge/valid", "spec/server-error"),
	Entry(nil, "kennel", "removeDog", "keeps what it deletes", "addDog/lifecycle", "input/not-found"),
	Entry(nil, "builds", "stopBuild", "keeps what it deletes", "startBuild/lifecycle", "input/not-found"),
	Entry(nil, "chat", "openRoom", "overlooks conflict", "openRoom/example/conflict", "expect/code"),

	Entry(nil, "library", "addShelf", "coerces", "addShelf/invalid/*", "input/invalid"),
	Entry(nil, "chat", "openRoom", "coerces", "openRoom/invalid/*", "input/invalid"),
	Entry(nil, "kennel", "removeDog", "crashes on invalid", "removeDog/invalid/path.dogId", "input/invalid"),
	Entry(nil, "library", "putLabel", "overlooks invalid", "putLabel/invalid/path.name", "input/invalid"),
	Entry(nil, "kennel", "replaceDog", "crashes on malformed", "replaceDog/malformed-body", "input/malformed-body"),
	Entry(nil, "library", "editBook", "overlooks malformed", "editBook/malformed-body", "input/malformed-body"),
	Entry(nil, "payments", "addCustomer", "overlooks media", "addCustomer/wrong-media-type", "input/media-type"),
	Entry(nil, "chat", "openRoom", "overlooks media", "openRoom/wrong-media-type", "input/media-type"),
	Entry(nil, "kennel", "addWalk", "overlooks large", "addWalk/too-large", "input/too-large"),
	Entry(nil, "payments", "credit", "overlooks large", "credit/too-large", "input/too-large"),
	Entry(nil, "library", "editBook", "crashes on missing", "editBook/not-found", "input/not-found"),
	Entry(nil, "library", "listBooks", "overlooks missing", "listBooks/not-found", "input/not-found"),
	Entry(nil, "kennel", "removeWalk", "overlooks missing", "removeWalk/not-found", "input/not-found"),
	Entry(nil, "chat", "closeRoom", "crashes on missing", "closeRoom/not-found", "input/not-found"),
	Entry(nil, "builds", "/", "crashes on route", "unknown-route", "input/unknown-route"),
	Entry(nil, "builds", "/builds/{id}", "overlooks method", "wrong-method/builds/*", "input/wrong-method"),
	Entry(nil, "chat", "/rooms/{id}/archive", "crashes on method", "wrong-method/rooms/*", "input/wrong-method"),

	Entry(nil, "kennel", "removeDog", "overlooks anonymous", "removeDog/missing-auth", "auth/missing"),
	Entry(nil, "chat", "archiveRoom", "overlooks anonymous", "archiveRoom/missing-auth", "auth/missing"),
	Entry(nil, "library", "getBook", "overlooks Cookie", "getBook/missing-auth", "auth/missing"),
	Entry(nil, "kennel", "listDogs", "overlooks forged", "listDogs/bad-auth", "auth/bad"),
	Entry(nil, "chat", "getRoom", "overlooks forged", "getRoom/bad-auth", "auth/bad"),
	Entry(nil, "library", "renewBook", "overlooks X-Api-Key", "renewBook/bad-auth", "auth/bad"),
	Entry(nil, "payments", "voidCharge", "overlooks revoked", "voidCharge/identity/revoked", "auth/identity"),

	Entry(nil, "builds", "startBuild", "overlooks keys", "startBuild/idempotency/replay", "idempotency/replay"),
	Entry(nil, "chat", "openRoom", "replays once only", "openRoom/idempotency/replay", "idempotency/replay"),
	Entry(nil, "payments", "charge", "keeps the last key only", "charge/idempotency/replay", "idempotency/replay"),
	Entry(nil, "library", "addBook", "acts behind a replay", "addBook/idempotency/replay", "idempotency/one-effect"),
	Entry(nil, "payments", "credit", "acts behind a replay", "credit/idempotency/replay", "idempotency/one-effect"),
	Entry(nil, "library", "addBook", "replays without Location", "addBook/idempotency/replay", "idempotency/location"),
	Entry(nil, "chat", "openRoom", "overlooks mismatch", "openRoom/idempotency/mismatch", "idempotency/mismatch"),
	Entry(nil, "library", "addBook", "digests without topics", "addBook/idempotency/mismatch", "idempotency/mismatch"),
	Entry(nil, "payments", "charge", "digests without customer", "charge/idempotency/mismatch", "idempotency/mismatch"),
	Entry(nil, "payments", "credit", "acts on mismatch", "credit/idempotency/mismatch", "code/no-effect"),
	Entry(nil, "builds", "startBuild", "keys by content", "startBuild/idempotency/fresh-key", "idempotency/fresh-key"),
	Entry(nil, "payments", "credit", "keys by content", "credit/idempotency/fresh-key", "idempotency/fresh-key"),
	Entry(nil, "chat", "openRoom", "claims the key late", "openRoom/idempotency/race", "idempotency/race"),
	Entry(nil, "payments", "credit", "claims the key late", "credit/idempotency/race", "idempotency/race"),
	Entry(nil, "library", "addBook", "forgets on a hang-up", "addBook/idempotency/lost-answer", "idempotency/lost-answer"),
	Entry(nil, "payments", "charge", "shares keys", "charge/idempotency/scope", "idempotency/scope"),
	Entry(nil, "payments", "charge", "overlooks keyless", "charge/idempotency/key-missing", "idempotency/key-missing"),
	Entry(nil, "builds", "startBuild", "digests bytes", "startBuild/idempotency/key-order", "idempotency/key-order"),
	Entry(nil, "library", "addBook", "acts on invalid", "addBook/no-effect", "code/no-effect"),
	Entry(nil, "payments", "charge", "acts on revoked", "charge/no-effect", "code/no-effect"),
)
