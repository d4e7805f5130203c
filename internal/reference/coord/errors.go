package coord

import (
	"net/http"

	"github.com/conform/conform/internal/reference"
)

// A code names an error.
type code string

const (
	artifactMismatch      code = "ARTIFACT_MISMATCH"
	askPending            code = "ASK_PENDING"
	badRequest            code = "BAD_REQUEST"
	capabilityUnavailable code = "CAPABILITY_UNAVAILABLE"
	conflict              code = "CONFLICT"
	daemonUnreachable     code = "DAEMON_UNREACHABLE"
	dependencyCycle       code = "DEPENDENCY_CYCLE"
	enforcementGap        code = "ENFORCEMENT_GAP"
	forbidden             code = "FORBIDDEN"
	gone                  code = "GONE"
	idempotencyMismatch   code = "IDEMPOTENCY_MISMATCH"
	identityAmbiguous     code = "IDENTITY_AMBIGUOUS"
	identityRequired      code = "IDENTITY_REQUIRED"
	incompatibleVersion   code = "INCOMPATIBLE_VERSION"
	internal              code = "INTERNAL"
	invalidTransition     code = "INVALID_TRANSITION"
	leaseConflict         code = "LEASE_CONFLICT"
	notFound              code = "NOT_FOUND"
	outcomeUnknown        code = "OUTCOME_UNKNOWN"
	payloadTooLarge       code = "PAYLOAD_TOO_LARGE"
	policyDenied          code = "POLICY_DENIED"
	rateLimited           code = "RATE_LIMITED"
	resourceQuarantined   code = "RESOURCE_QUARANTINED"
	resyncRequired        code = "RESYNC_REQUIRED"
	selfReviewForbidden   code = "SELF_REVIEW_FORBIDDEN"
	staleRevision         code = "STALE_REVISION"
	taskOwned             code = "TASK_OWNED"
	timedOut              code = "TIMEOUT"
	unauthorized          code = "UNAUTHORIZED"
	unavailable           code = "UNAVAILABLE"
	verificationFailed    code = "VERIFICATION_FAILED"
)

func (c code) status() int {
	switch c {
	case badRequest, invalidTransition, dependencyCycle, artifactMismatch, selfReviewForbidden,
		identityAmbiguous, incompatibleVersion:
		return http.StatusBadRequest
	case unauthorized, identityRequired:
		return http.StatusUnauthorized
	case forbidden, policyDenied, capabilityUnavailable:
		return http.StatusForbidden
	case notFound:
		return http.StatusNotFound
	case conflict, staleRevision, taskOwned, leaseConflict, askPending, idempotencyMismatch,
		verificationFailed, resourceQuarantined:
		return http.StatusConflict
	case gone, resyncRequired:
		return http.StatusGone
	case payloadTooLarge:
		return http.StatusRequestEntityTooLarge
	case rateLimited:
		return http.StatusTooManyRequests
	case unavailable, enforcementGap, timedOut, outcomeUnknown, daemonUnreachable:
		return http.StatusServiceUnavailable
	default:
		return http.StatusInternalServerError
	}
}

func (c code) retryable() bool {
	return c.status() == http.StatusTooManyRequests || c.status() == http.StatusServiceUnavailable
}

type details = reference.Object

type envelope struct {
	Error failure `json:"error"`
}

type failure struct {
	Code      code    `json:"code"`
	Message   string  `json:"message"`
	RequestID string  `json:"request_id"`
	Retryable bool    `json:"retryable"`
	Details   details `json:"details,omitempty"`
}

func fail(c code, message string, context details) *reference.Answer {
	a := reference.JSON(c.status(), envelope{failure{c, message, reference.NewID("req-"), c.retryable(), context}})
	if a.Status == http.StatusUnauthorized {
		a.With("WWW-Authenticate", `Bearer realm="coord"`)
	}
	if c.retryable() {
		a.With("Retry-After", "1")
	}
	return a
}

func failInternally() *reference.Answer {
	return fail(internal, "The daemon failed. Its log has more under this request id.", nil)
}

func reject(p reference.Problem, message string, violations ...reference.Violation) *reference.Answer {
	switch p {
	case reference.UnknownRoute:
		return fail(notFound, message, nil)
	case reference.TooLarge:
		return fail(payloadTooLarge, message, nil)
	case reference.KeyMismatch:
		return fail(idempotencyMismatch, message, nil)
	case reference.Invalid:
		return fail(badRequest, message, details{"violations": violations})
	default: // coord has no code for 405 or 415
		return fail(badRequest, message, nil)
	}
}
