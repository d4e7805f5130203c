# Swagger 2, ids past 2^53 that only Location tells, basic auth, numeric codes.
swagger: "2.0"
info: {title: kennel, version: "1"}
consumes: [application/json]
produces: [application/json]
securityDefinitions: {basic: {type: basic}}
security: [{basic: []}]
x-conform:
  envelope: {code: $.code, message: $.message}
  maxBodyBytes: 4096
paths:
  /dogs:
    get:
      operationId: listDogs
      parameters:
        - {name: limit, in: query, type: integer, minimum: 1, maximum: 50}
        - {name: size, in: query, type: string, enum: [small, large]}
      responses:
        "200": {description: ok, schema: {type: array, items: {$ref: '#/definitions/Dog'}}}
        default: &error {description: error, schema: {type: object}}
    post:
      operationId: addDog
      x-unique: name
      parameters: [&dog {name: body, in: body, required: true, schema: {$ref: '#/definitions/Dog'}}]
      responses: {"201": {description: made}, default: *error}
  /dogs/{dogId}:
    parameters: [&id {name: dogId, in: path, required: true, type: integer, format: int64}]
    get:
      operationId: getDog
      responses: {"200": &one {description: ok, schema: {$ref: '#/definitions/Dog'}}, "404": *error, default: *error}
    put:
      operationId: replaceDog
      parameters: [*dog]
      responses: {"200": *one, "404": *error, default: *error}
    delete:
      operationId: removeDog
      responses: {"204": {description: gone}, "404": *error, default: *error}
  /walks:
    post:
      operationId: addWalk
      x-refers: {dogId: /dogs}
      parameters:
        - name: body
          in: body
          required: true
          schema:
            type: object
            required: [dogId, km]
            properties:
              dogId: {type: integer, format: int64}
              km: {type: number, minimum: 0.5, maximum: 20}
      responses: {"201": {description: made}, default: *error}
  /walks/{id}:
    delete:
      operationId: removeWalk
      parameters: [{name: id, in: path, required: true, type: integer, format: int64}]
      responses: {"204": {description: gone}, "404": *error, default: *error}
definitions:
  Dog:
    type: object
    required: [name, size]
    properties:
      id: {type: integer, format: int64}
      name: {type: string, minLength: 2, maxLength: 30, example: Rex}
      size: {type: string, enum: [small, large]}
      chip: {type: string, pattern: '^[A-Z]{2}-\d{6}$'}
