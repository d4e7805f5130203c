package dispatch

import "github.com/conform/conform/internal/reference"

const apiKeyHeader = "X-Api-Key"

// The seeded API keys. They guard nothing but a demonstration.
const (
	agentAKey    = "dispatch-demo-key-a-62e1"
	agentBKey    = "dispatch-demo-key-b-0bd4"
	revokedKey   = "dispatch-demo-key-old-8c35"
	suspendedKey = "dispatch-demo-key-sus-f719"
	readerKey    = "dispatch-demo-key-ro-2a6e"
	throttledKey = "dispatch-demo-key-429-d48b"
	overQuotaKey = "dispatch-demo-key-max-17cf"
	noCreditKey  = "dispatch-demo-key-nil-e503"
)

func apiKey(c *reference.Call) string { return c.Request.Header.Get(apiKeyHeader) }

func authenticate(c *reference.Call) *reference.Answer {
	creates := c.Op.ID == "createTask"
	switch apiKey(c) {
	case agentAKey:
		c.Caller = "agent-a"
	case agentBKey:
		c.Caller = "agent-b"
	case revokedKey:
		return fail(keyRevoked, "This key was withdrawn. Issue a new one.")
	case suspendedKey:
		return fail(agentSuspended, "The agent behind this key is on hold.")
	case throttledKey:
		return fail(rateLimited, "Slow down, then try again.").With("Retry-After", "1")
	case readerKey:
		if creates || c.Op.ID == "cancelTask" || c.Op.ID == "disputeTask" {
			return fail(forbiddenScope, "This needs a key with the scope tasks:write.")
		}
		c.Caller = "agent-a"
	case overQuotaKey:
		if creates {
			return fail(quotaExceeded, "The plan allows no more tasks this month.")
		}
		c.Caller = "agent-c"
	case noCreditKey:
		if creates {
			return fail(insufficientCredit, "The balance does not cover this task. Top it up.")
		}
		c.Caller = "agent-d"
	default:
		return fail(unauthorized, "Send a valid key in "+apiKeyHeader+".")
	}
	return nil
}
