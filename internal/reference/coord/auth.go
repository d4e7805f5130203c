package coord

import (
	"net/http"
	"strings"

	"github.com/conform/conform/internal/reference"
)

// The seeded tokens. They guard nothing but a demonstration.
const (
	agentAToken   = "coord-demo-token-a-5f1c"
	agentBToken   = "coord-demo-token-b-9e27"
	observerToken = "coord-demo-token-ro-41d8"
	unboundToken  = "coord-demo-token-nil-c3b6"
	sharedToken   = "coord-demo-token-ab-7a90"
)

func bearer(c *reference.Call) string {
	scheme, token, _ := strings.Cut(c.Request.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return ""
	}
	return token
}

func authenticate(c *reference.Call) *reference.Answer {
	switch bearer(c) {
	case agentAToken:
		c.Caller = "agent-a"
	case agentBToken:
		c.Caller = "agent-b"
	case observerToken:
		if !reads(c.Op) {
			return fail(forbidden, "This token may only read. Ask for one that may write.", nil)
		}
		c.Caller = "observer"
	case unboundToken:
		return fail(identityRequired, "This token names no agent. Use an agent's token.", nil)
	case sharedToken:
		return fail(identityAmbiguous, "Several agents share this token. Use one agent's own.",
			details{"candidates": []string{"agent-a", "agent-b"}})
	default:
		return fail(unauthorized, "Send a token that this daemon issued.", nil)
	}
	return nil
}

func reads(op *reference.Operation) bool {
	return op.Method == http.MethodGet || op.Method == http.MethodHead
}
