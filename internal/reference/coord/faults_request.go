package coord

import (
	"encoding/json"
	"maps"
	"net/http"
	"strconv"
	"time"

	ref "github.com/conform/conform/internal/reference"
)

func inputFaults() []serverFault {
	return []serverFault{{
		Name: "priority-coerced", Rule: "input/invalid", Summary: `createTask takes "2" for the priority 2`,
		Hook: ref.Repair("createTask", "priority", parseDigits),
	}, {
		Name: "title-one-too-long", Rule: "input/invalid", Summary: "updateTask takes a title one character over the limit",
		Hook: ref.Repair("updateTask", "title", trimOneOver),
	}, {
		Name: "due-date-unchecked", Rule: "input/invalid", Summary: "createTask drops a due date that is not a date",
		Hook: ref.Before(ref.Validate, "createTask", func(c *ref.Call) {
			if _, err := time.Parse(time.DateOnly, c.Text("due")); err != nil {
				c.Set("due", nil)
			}
		}),
	}, {
		Name: "null-means-shared", Rule: "input/invalid", Summary: "createLease takes null for its required mode",
		Hook: ref.Before(ref.Validate, "createLease", func(c *ref.Call) {
			if body, _ := c.Body.(ref.Object); body != nil {
				if mode, given := body["mode"]; given && mode == nil {
					c.Set("mode", modeShared)
				}
			}
		}),
	}, {
		Name: "unknown-fields-ignored", Rule: "input/invalid", Summary: "createLease ignores fields that it does not know",
		Hook: dropFields("createLease", func(name string, _ any) bool { return name != "resource" && name != "mode" }),
	}, {
		Name: "mode-not-required", Rule: "input/invalid", Summary: "createLease makes up a mode when the required one is missing",
		Hook: ref.Before(ref.Validate, "createLease", func(c *ref.Call) {
			if !c.Has("mode") {
				c.Set("mode", modeShared)
			}
		}),
	}, {
		Name: "state-filter-ignored", Rule: "input/invalid", Summary: "listTasks takes any state in its query",
		Hook: ref.Repair("listTasks", "state", func(any) any { return nil }),
	}, {
		Name: "version-header-ignored", Rule: "input/invalid", Summary: "doctor takes any Coord-Version",
		Hook: ref.Repair("doctor", versionHeader, func(any) any { return nil }),
	}, {
		Name: "broken-json-is-empty-patch", Rule: "input/malformed-body", Summary: "updateTask reads broken JSON as {}",
		Hook: ref.Before(ref.Decode, "updateTask", func(c *ref.Call) {
			if len(c.Raw) <= maxBodyBytes && !json.Valid(c.Raw) {
				c.Raw = []byte("{}")
			}
		}),
	}, {
		Name: "media-type-ignored", Rule: "input/media-type", Summary: "createTask reads any media type as JSON",
		Hook: ref.Before(ref.Decode, "createTask", func(c *ref.Call) { c.Request.Header.Set("Content-Type", "application/json") }),
	}, {
		Name: "too-large-as-bad-request", Rule: "input/too-large", Summary: "a body over the limit gets BAD_REQUEST",
		Hook: ref.Rewrite(has(payloadTooLarge), become(badRequest)),
	}, {
		Name: "unknown-task-forbidden", Rule: "input/not-found", Summary: "getTask answers FORBIDDEN to an id that does not exist",
		Hook: ref.Rewrite(ref.Failure("getTask", string(notFound)), become(forbidden)),
	}, {
		Name: "release-keeps-lease", Rule: "input/not-found", Summary: "a released lease can still be read",
		Hook: ref.Around(ref.Handle, "releaseLease", func(*ref.Call, ref.Handler) *ref.Answer { return ref.NoContent() }),
	}, {
		Name: "catch-all-route", Rule: "input/unknown-route", Summary: "an unknown route answers 200",
		Hook: ref.Rewrite(ref.NoSuchPath, ref.Status(http.StatusOK), ref.Body("{}")),
	}, {
		Name: "any-method-succeeds", Rule: "input/wrong-method", Summary: "a method that a path does not take answers 200",
		Hook: ref.Rewrite(ref.NoSuchMethod, ref.Status(http.StatusOK), ref.Body("{}")),
	}}
}

func parseDigits(value any) any {
	text, _ := value.(string)
	if n, err := strconv.Atoi(text); err == nil {
		return float64(n)
	}
	return value
}

func trimOneOver(value any) any {
	text, _ := value.(string)
	if runes := []rune(text); len(runes) == maxTitle+1 {
		return string(runes[:maxTitle])
	}
	return value
}

func dropFields(operation string, drop func(name string, value any) bool) ref.Hook {
	return ref.Before(ref.Validate, operation, func(c *ref.Call) {
		if body, ok := c.Body.(ref.Object); ok {
			maps.DeleteFunc(body, drop)
		}
	})
}

func authFaults() []serverFault {
	return []serverFault{{
		Name: "listing-is-public", Rule: "auth/missing", Summary: "listTasks needs no token",
		Hook: letIn("listTasks", func(token string) bool { return token == "" }),
	}, {
		Name: "delete-is-public", Rule: "auth/missing", Summary: "deleteTask needs no token",
		Hook: letIn("deleteTask", func(token string) bool { return token == "" }),
	}, {
		Name: "any-token-may-claim", Rule: "auth/bad", Summary: "claimTask checks only that there is a token",
		Hook: letIn("claimTask", func(token string) bool { return token != "" && token != agentBToken }),
	}, {
		Name: "observer-may-update", Rule: "auth/identity", Summary: "updateTask takes a token that may only read",
		Hook: letIn("updateTask", func(token string) bool { return token == observerToken }),
	}}
}

// letIn treats the matching tokens as agent-a's.
func letIn(operation string, match func(token string) bool) ref.Hook {
	return ref.Before(ref.Authenticate, operation, func(c *ref.Call) {
		if match(bearer(c)) {
			c.Request.Header.Set("Authorization", "Bearer "+agentAToken)
		}
	})
}
