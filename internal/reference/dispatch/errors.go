package dispatch

import (
	"net/http"

	"github.com/conform/conform/internal/reference"
)

// A code names an error.
type code string

const (
	agentSuspended      code = "agent_suspended"
	alreadyDisputed     code = "already_disputed"
	badReason           code = "bad_reason"
	capabilityRefused   code = "capability_refused"
	capabilityUnknown   code = "capability_unknown"
	forbiddenScope      code = "forbidden_scope"
	idempotencyConflict code = "idempotency_conflict"
	insufficientCredit  code = "insufficient_credit"
	invalidRequest      code = "invalid_request"
	keyRevoked          code = "key_revoked"
	methodNotAllowed    code = "method_not_allowed"
	notDisputable       code = "not_disputable"
	planRequired        code = "plan_required"
	policyDenied        code = "policy_denied"
	quotaExceeded       code = "quota_exceeded"
	rateLimited         code = "rate_limited"
	schemaViolation     code = "schema_violation"
	serverError         code = "server_error"
	taskNotCancellable  code = "task_not_cancellable"
	taskNotFound        code = "task_not_found"
	unauthorized        code = "unauthorized"
)

func (c code) status() int {
	switch c {
	case invalidRequest, badReason:
		return http.StatusBadRequest
	case unauthorized, keyRevoked:
		return http.StatusUnauthorized
	case insufficientCredit, planRequired:
		return http.StatusPaymentRequired
	case agentSuspended, forbiddenScope, capabilityRefused, policyDenied:
		return http.StatusForbidden
	case capabilityUnknown, taskNotFound:
		return http.StatusNotFound
	case methodNotAllowed:
		return http.StatusMethodNotAllowed
	case taskNotCancellable, notDisputable, alreadyDisputed, idempotencyConflict:
		return http.StatusConflict
	case schemaViolation:
		return http.StatusUnprocessableEntity
	case rateLimited, quotaExceeded:
		return http.StatusTooManyRequests
	default:
		return http.StatusInternalServerError
	}
}

type envelope struct {
	OK    bool    `json:"ok"`
	Error failure `json:"error"`
}

type failure struct {
	Code    code   `json:"code"`
	Message string `json:"message"`
	Detail  detail `json:"detail,omitzero"`
}

type detail struct {
	Errors []reference.Violation `json:"errors"`
}

func fail(c code, message string, violations ...reference.Violation) *reference.Answer {
	a := reference.JSON(c.status(), envelope{Error: failure{c, message, detail{violations}}})
	if a.Status == http.StatusUnauthorized {
		a.With("WWW-Authenticate", `ApiKey realm="dispatch"`)
	}
	return a
}

func reject(p reference.Problem, message string, violations ...reference.Violation) *reference.Answer {
	switch p {
	case reference.WrongMethod:
		return fail(methodNotAllowed, message)
	case reference.Invalid:
		return fail(schemaViolation, message, violations...)
	case reference.KeyMismatch:
		return fail(idempotencyConflict, message)
	default: // dispatch has no code for an unknown route, 413 or 415
		return fail(invalidRequest, message)
	}
}
