# 3.1, problem+json, nested resources, every place of a parameter, two credentials at once.
openapi: 3.1.0
info: {title: library, version: "1"}
security: [{key: [], session: []}]
x-conform:
  extends: rfc9457
  idempotency: {scope: identity}
  operations:
    addBook:
      idempotent: true
      witness: {call: listBooks, count: "$.items[*]"}
paths:
  /api/shelves:
    post:
      operationId: addShelf
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: '#/components/schemas/Shelf'}}}
      responses:
        "201": {description: made, content: {application/json: {schema: {$ref: '#/components/schemas/Shelf'}}}}
        default: &error {description: error, content: {application/problem+json: {schema: {type: object}}}}
  /api/shelves/{shelf}:
    parameters: [&shelf {name: shelf, in: path, required: true, schema: {type: string, format: uuid}}]
    delete:
      operationId: removeShelf
      responses: {"204": {description: gone}, "404": *error, default: *error}
  /api/shelves/{shelf}/books:
    parameters: [*shelf]
    get:
      operationId: listBooks
      parameters:
        - {name: X-Branch, in: header, required: true, schema: {type: string, pattern: '^b[0-9]{2}$'}}
        - {name: view, in: cookie, schema: {type: string, enum: [short, long]}}
        - {name: lent, in: query, schema: {type: boolean}}
        - {name: tag, in: query, schema: {type: array, maxItems: 2, items: {type: string, maxLength: 8}}}
      responses:
        "200":
          description: ok
          content:
            application/json:
              schema: {type: object, properties: {items: {type: array, items: {$ref: '#/components/schemas/Book'}}}}
        "404": *error
        default: *error
    post:
      operationId: addBook
      requestBody: &book
        required: true
        content: {application/json: {schema: {$ref: '#/components/schemas/Book'}}}
      responses:
        "201": &one {description: ok, content: {application/json: {schema: {$ref: '#/components/schemas/Book'}}}}
        "404": *error
        default: *error
  /api/shelves/{shelf}/books/{book}:
    parameters: [*shelf, &bookId {name: book, in: path, required: true, schema: {type: string, format: uuid}}]
    get:
      operationId: getBook
      responses: &found {"200": *one, "404": *error, default: *error}
    patch:
      operationId: editBook
      parameters: [{name: notify, in: query, required: true, schema: {type: boolean}}]
      requestBody:
        required: true
        content:
          application/merge-patch+json:
            schema: {type: object, minProperties: 1, additionalProperties: false, properties: {title: {type: string, minLength: 1, maxLength: 40}}}
      responses: *found
    delete:
      operationId: removeBook
      responses: {"204": {description: gone}, "404": *error, default: *error}
  /api/shelves/{shelf}/books/{book}/lend:
    parameters: [*shelf, *bookId]
    post: {operationId: lendBook, x-state: [new, lent], responses: *found}
  /api/shelves/{shelf}/books/{book}/renew:
    parameters: [*shelf, *bookId]
    post: {operationId: renewBook, x-state: [lent, renewed], responses: *found}
  /api/shelves/{shelf}/books/{book}/recall:
    parameters: [*shelf, *bookId]
    post: {operationId: recallBook, x-state: [renewed, recalled], responses: *found}
  /api/labels/{name}:
    parameters: [{name: name, in: path, required: true, schema: {type: string, pattern: '^[a-z]{3,20}$'}}]
    put:
      operationId: putLabel
      requestBody:
        required: true
        content:
          application/json:
            schema: {type: object, required: [texts], properties: {texts: {type: object, additionalProperties: {type: string}}}}
      responses: {"200": {description: ok, content: &any {application/json: {}}}, "201": {description: made, content: *any}, default: *error}
    delete:
      operationId: removeLabel
      responses: {"204": {description: gone}, "404": *error, default: *error}
components:
  securitySchemes:
    key: {type: apiKey, in: header, name: X-Api-Key}
    session: {type: apiKey, in: cookie, name: sid}
  schemas:
    Shelf:
      type: object
      required: [id, room]
      properties:
        id: {type: string, format: uuid, readOnly: true}
        room: {type: integer, exclusiveMinimum: 0, exclusiveMaximum: 100}
    Book:
      type: object
      required: [title, author]
      additionalProperties: false
      properties:
        id: {type: string, format: uuid, readOnly: true}
        state: {type: string, readOnly: true}
        title: {type: string, minLength: 1, maxLength: 40}
        author:
          type: object
          required: [name]
          additionalProperties: false
          properties:
            name: {type: string, maxLength: 20}
            born: {type: [integer, "null"], minimum: 1000}
        price: {type: number, multipleOf: 0.05, minimum: 0}
        topics: {type: array, minItems: 1, maxItems: 3, uniqueItems: true, items: {type: string, enum: [art, law, sea, war]}}
