# Every error is a 200 with ok: false. Ids are small, and are given out again.
openapi: 3.0.3
info: {title: chat, version: "1"}
security: [{token: []}]
x-conform:
  envelope: {when: {$.ok: false}, code: $.error}
  codes: {anonymous: &ok {status: 200}, forged: *ok, revoked: *ok, malformed: *ok, invalid: *ok, media: *ok, missing: *ok, route: *ok, method: *ok, mismatch: *ok, running: *ok, conflict: *ok}
  answers:
    missing-auth: anonymous
    bad-auth: forged
    malformed-body: malformed
    invalid-input: invalid
    not-found: missing
    unknown-route: route
    wrong-method: method
    key-mismatch: mismatch
    key-in-flight: running
  idempotency: {header: X-Request-Key}
  operations:
    openRoom: {idempotent: true}
paths:
  /rooms:
    get: {operationId: listRooms, responses: &any {"200": {description: any, content: {application/json: {schema: {type: object, required: [ok]}}}}}}
    post:
      operationId: openRoom
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [topic]
              properties:
                topic: {type: string, maxLength: 60}
                private: {type: boolean}
                state: {type: string, enum: [new, quiet]}
            examples:
              plain: {value: {topic: Lunch}}
              conflict: {value: {topic: forbidden}}
      responses: *any
  /rooms/{id}:
    parameters: [&id {name: id, in: path, required: true, schema: {type: integer}, example: 1}]
    get: {operationId: getRoom, responses: *any}
    delete: {operationId: closeRoom, responses: *any}
  /rooms/{id}/archive:
    parameters: [*id]
    post: {operationId: archiveRoom, x-state: [quiet, archived], responses: *any}
components:
  securitySchemes:
    token: {type: apiKey, in: query, name: token}
