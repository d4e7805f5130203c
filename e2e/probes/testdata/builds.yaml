# Wrapped answers with a request id, 202 and 204, pages, links, shallow nesting.
openapi: 3.0.3
info: {title: builds, version: "1"}
security: [{bearer: []}]
x-conform:
  envelope: {code: "$.errors[*].code", message: "$.errors[*].title", requestId: $.meta.request}
  answers: {wrong-method: 405, unknown-route: 404}
  idempotency: {ignore: [$.meta.request]}
  operations:
    startBuild: {idempotent: true}
paths:
  /projects:
    get:
      operationId: listProjects
      parameters:
        - {name: page, in: query, schema: {type: integer, minimum: 1, default: 1}}
      responses:
        "200": {description: ok, content: {application/json: {schema: {type: object, required: [data], properties: {data: {type: array, items: {$ref: '#/components/schemas/Thing'}}}}}}}
        4XX: &error {description: error, content: {application/json: {schema: {type: object}}}}
    post:
      operationId: addProject
      requestBody:
        required: true
        content:
          application/json:
            schema:
              allOf:
                - {type: object, required: [title], properties: {title: {type: string, minLength: 3}}}
                - {type: object, properties: {parent_id: {type: string}, steps: {type: array, items: {$ref: '#/components/schemas/Step'}}}}
      x-refers: {parent_id: /projects}
      responses:
        "201": &one {description: ok, content: &thing {application/json: {schema: {type: object, required: [data], properties: {data: {$ref: '#/components/schemas/Thing'}}}}}}
        4XX: *error
  /projects/{project_id}:
    parameters: [&project {name: project_id, in: path, required: true, schema: {type: string}}]
    get: {operationId: getProject, responses: &found {"200": *one, "404": *error, 4XX: *error}}
    delete: {operationId: removeProject, responses: {"204": {description: gone}, "404": *error, 4XX: *error}}
  /projects/{project_id}/builds:
    parameters: [*project]
    post:
      operationId: startBuild
      x-at: /builds
      requestBody:
        required: true
        content:
          application/json:
            schema: {type: object, required: [ref], properties: {ref: {type: string, pattern: '^[0-9a-f]{7}$'}, retries: {type: integer, maximum: 3}}}
      responses:
        "202": {description: started, content: *thing, links: {build: {operationId: getBuild, parameters: {id: $response.body#/data/id}}}}
        4XX: *error
  /builds/{id}:
    parameters: [{name: id, in: path, required: true, schema: {type: string}}]
    get: {operationId: getBuild, responses: *found}
    delete: {operationId: stopBuild, responses: {"204": {description: gone}, "404": *error, 4XX: *error}}
components:
  securitySchemes:
    bearer: {type: http, scheme: bearer}
  schemas:
    Thing: {type: object, required: [id], properties: {id: {type: string}}}
    Step:
      type: object
      required: [run]
      properties:
        run: {type: string, maxLength: 30}
        then: {type: array, items: {$ref: '#/components/schemas/Step'}}
