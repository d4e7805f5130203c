# FastAPI's errors have no code, and their detail is a text or a list.
envelope:
  schema:
    type: object
    required: [detail]
    properties:
      detail: {type: [string, array]}
  message: $.detail
answers:
  invalid-input: 422
