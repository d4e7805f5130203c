# Prometheus has no OpenAPI document.
envelope:
  schema:
    type: object
    required: [status, errorType, error]
    properties:
      status: {const: error}
  code: $.errorType
  message: $.error
codes:
  bad_data: {status: 400}
  execution: {status: 422}
  unavailable: {status: 500}
operations:
  GET /api/v1/labels: {}
  GET /api/v1/query:
    example: {params: {query: "1"}}
