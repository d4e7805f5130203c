# The coord error model, for any endpoints: `extends: coord`.
# Where coord's documentation is silent, this allows every reasonable answer.
# Refusals belong to operations, so an API declares its own.
envelope:
  schema:
    type: object
    required: [error]
    additionalProperties: false
    properties:
      error:
        type: object
        required: [code, message, request_id, retryable]
        additionalProperties: false
        properties:
          code: {type: string}
          message: {type: string}
          request_id: {type: string}
          retryable: {type: boolean}
          details: {type: object}
  code: $.error.code
  message: $.error.message
  retryable: $.error.retryable
  requestId: $.error.request_id

codes:
  BAD_REQUEST:            {status: 400, exit: 2}
  INVALID_TRANSITION:     {status: 400, exit: 2}
  DEPENDENCY_CYCLE:       {status: 400, exit: 2}
  ARTIFACT_MISMATCH:      {status: 400, exit: 2}
  IDENTITY_AMBIGUOUS:     {status: 400, exit: 2}
  INCOMPATIBLE_VERSION:   {status: 400, exit: 2}
  SELF_REVIEW_FORBIDDEN:  {status: 400, exit: [2, 4]}   # exit not stated: validation or denial
  UNAUTHORIZED:           {status: 401, exit: 4}
  IDENTITY_REQUIRED:      {status: 401, exit: 4}
  FORBIDDEN:              {status: 403, exit: 4}
  POLICY_DENIED:          {status: 403, exit: 4}
  CAPABILITY_UNAVAILABLE: {status: 403, exit: 4}
  NOT_FOUND:              {status: 404, exit: 4}
  CONFLICT:               {status: 409, exit: 3}
  STALE_REVISION:         {status: 409, exit: 3}
  TASK_OWNED:             {status: 409, exit: 3}
  LEASE_CONFLICT:         {status: 409, exit: 3}
  IDEMPOTENCY_MISMATCH:   {status: 409, exit: 3}
  ASK_PENDING:            {status: 409, exit: 3, reserved: true}
  VERIFICATION_FAILED:    {status: 409, exit: 6}
  RESOURCE_QUARANTINED:   {status: 409, exit: 5}
  RESYNC_REQUIRED:        {status: 410, exit: 3}
  GONE:                   {status: 410, exit: [3, 4]}   # exit not stated: resync or missing resource
  PAYLOAD_TOO_LARGE:      {status: 413, exit: [1, 2]}   # exit not stated: unclassified or validation
  RATE_LIMITED:           {status: 429, exit: 5, retryable: true, reserved: true}
  UNAVAILABLE:            {status: 503, exit: 5, retryable: true}
  TIMEOUT:                {status: 503, exit: 5, retryable: true}
  OUTCOME_UNKNOWN:        {status: 503, exit: 5, retryable: true}
  DAEMON_UNREACHABLE:     {status: 503, exit: 5, retryable: true}
  ENFORCEMENT_GAP:        {status: 503, exit: 5, retryable: true, reserved: true}
  INTERNAL:               {status: 500, exit: 1, generic: true}

answers:
  missing-auth: [UNAUTHORIZED, IDENTITY_REQUIRED]   # not stated which
  bad-auth: UNAUTHORIZED
  malformed-body: BAD_REQUEST
  invalid-input: BAD_REQUEST
  not-found: [NOT_FOUND, GONE]                      # a deleted resource may get either
  unknown-route: NOT_FOUND
  wrong-method: 4xx                                 # no code has the status 405
  too-large: PAYLOAD_TOO_LARGE
  key-mismatch: IDEMPOTENCY_MISMATCH
  key-in-flight: [CONFLICT, UNAVAILABLE, OUTCOME_UNKNOWN]   # not stated
  key-missing: BAD_REQUEST

idempotency:
  header: Idempotency-Key
  ignore: [$.error.request_id]

cli:
  usage: 2
  interrupted: 130
  unreachable: DAEMON_UNREACHABLE
