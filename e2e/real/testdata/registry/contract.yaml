# The registry has no OpenAPI document. The statuses are those of its API reference.
envelope:
  schema:
    type: object
    required: [errors]
    properties:
      errors:
        type: array
        minItems: 1
        items: {type: object, required: [code, message]}
  code: $.errors[*].code
  message: $.errors[*].message
codes:
  BLOB_UNKNOWN: {status: [400, 404]}
  BLOB_UPLOAD_INVALID: {status: 400}
  BLOB_UPLOAD_UNKNOWN: {status: 404}
  DIGEST_INVALID: {status: 400}
  MANIFEST_INVALID: {status: 400}
  MANIFEST_UNKNOWN: {status: 404}
  NAME_INVALID: {status: 400}
  NAME_UNKNOWN: {status: 404}
  UNSUPPORTED: {status: [400, 405]}
