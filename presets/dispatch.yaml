# The dispatch error model, for any endpoints: `extends: dispatch`.
# Where dispatch's documentation is silent, this allows every reasonable answer.
# coverage_unavailable and sla_unavailable are refusals, not codes. The fields
# that tell them apart are not documented, so an API declares them itself.
envelope:
  schema:
    type: object
    required: [ok, error]
    properties:
      ok: {type: boolean, enum: [false]}
      error:
        type: object
        required: [code, message]
        properties:
          code: {type: string}
          message: {type: string}
  code: $.error.code
  message: $.error.message

codes:
  invalid_request:      {status: 400}
  bad_reason:           {status: 400}
  unauthorized:         {status: 401}
  key_revoked:          {status: 401}
  insufficient_credit:  {status: 402}
  plan_required:        {status: 402}
  agent_suspended:      {status: 403}
  forbidden_scope:      {status: 403}
  capability_refused:   {status: 403}
  policy_denied:        {status: 403}
  capability_unknown:   {status: 404}
  task_not_found:       {status: 404}
  method_not_allowed:   {status: 405}
  task_not_cancellable: {status: 409}
  not_disputable:       {status: 409}
  already_disputed:     {status: 409}
  idempotency_conflict: {status: 409}
  rate_limited:         {status: 429}
  quota_exceeded:       {status: 429}
  server_error:         {status: 500}
  schema_violation:
    status: 422
    schema:
      type: object
      properties:
        error:
          type: object
          required: [detail]
          properties:
            detail:
              type: object
              required: [errors]
              properties:
                errors:
                  type: array
                  minItems: 1
                  items:
                    type: object
                    required: [path, message]
                    properties:
                      path: {type: string}
                      message: {type: string}

answers:
  missing-auth: unauthorized
  bad-auth: unauthorized
  malformed-body: invalid_request
  invalid-input: [schema_violation, invalid_request]   # stated only for a task's spec
  not-found: [task_not_found, capability_unknown]
  unknown-route: 4xx                                   # no code is meant for it
  wrong-method: method_not_allowed
  too-large: 4xx                                       # no code has the status 413
  key-mismatch: idempotency_conflict
  key-in-flight: [idempotency_conflict, rate_limited]  # not stated
  key-missing: [invalid_request, schema_violation]     # not stated

idempotency:
  header: Idempotency-Key
