# Forms in, prefixed ids, a required key in a field of the body, 200 for a creation.
openapi: 3.0.3
info: {title: payments, version: "1"}
security: [{bearer: []}]
x-conform:
  envelope: {code: $.error.code, message: $.error.message}
  answers: {invalid-input: invalid, not-found: missing, key-mismatch: mismatch, key-in-flight: running, key-missing: keyless, too-large: large}
  maxBodyBytes: 4096
  idempotency: {field: $.request_key, scope: identity}
  operations:
    charge:
      idempotent: required
      witness: {call: listCharges, count: "$.data[*]"}
    credit:
      idempotent: true
      witness: {call: getCustomer, value: $.balance}
paths:
  /v1/customers:
    post:
      operationId: addCustomer
      x-unique: email
      requestBody:
        required: true
        content:
          application/x-www-form-urlencoded:
            encoding: {address: {style: deepObject, explode: true}}
            schema:
              type: object
              required: [email]
              additionalProperties: false
              properties:
                email: {type: string, format: email, example: someone@example.com}
                address: {type: object, required: [country], properties: {country: {type: string, pattern: '^[A-Z]{2}$'}, floor: {type: integer}}}
      responses: &any
        "200": &one {description: ok, content: {application/json: {schema: {type: object, required: [id], properties: {id: {type: string}}}}}}
        default: &error {description: error, content: {application/json: {schema: {type: object}}}}
  /v1/customers/{customer}:
    parameters: [&customer {name: customer, in: path, required: true, schema: {type: string}}]
    get: {operationId: getCustomer, responses: *any}
    delete: {operationId: removeCustomer, responses: *any}
  /v1/customers/{customer}/credit:
    parameters: [*customer]
    post:
      operationId: credit
      x-adds: amount
      requestBody:
        required: true
        content:
          application/x-www-form-urlencoded:
            schema: {type: object, required: [amount], properties: {amount: {type: integer, minimum: 1}, request_key: {type: string}}}
      responses: {"201": *one, default: *error}
  /v1/charges:
    get:
      operationId: listCharges
      responses: {"200": {description: ok, content: {application/json: {}}}, default: *error}
    post:
      operationId: charge
      x-refers: {customer: /v1/customers}
      requestBody:
        required: true
        content:
          application/x-www-form-urlencoded:
            example: {amount: 2000, currency: eur, customer: x_1, request_key: order-1}
            schema:
              type: object
              required: [amount, currency, customer, request_key]
              properties:
                amount: {type: integer, minimum: 50, maximum: 99999}
                currency: {type: string, enum: [eur, usd]}
                customer: {type: string}
                capture: {type: boolean}
                request_key: {type: string}
      responses: *any
  /v1/charges/{charge}:
    parameters: [{name: charge, in: path, required: true, schema: {type: string}}]
    get: {operationId: getCharge, responses: *any}
    delete: {operationId: voidCharge, responses: *any}
components:
  securitySchemes:
    bearer: {type: http, scheme: bearer}
