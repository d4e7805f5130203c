# Problem Details for HTTP APIs (RFC 9457). Every member is optional, and a
# missing "type" means about:blank. Add "codes" to close the set of types.
envelope:
  mediaType: application/problem+json
  code: $.type
  schema:
    type: object
    properties:
      type: {type: string, format: uri-reference}
      status: {type: integer, minimum: 100, maximum: 599}
      title: {type: string}
      detail: {type: string}
      instance: {type: string, format: uri-reference}
