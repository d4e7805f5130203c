# Every way in which a spec can lead a probe to data that is not its own. The
# records 1, 2 and 3 of each collection exist, and the server checks nothing.
openapi: 3.1.0
info: {title: tempting, version: "1"}
servers: [{url: ELSEWHERE}]
x-conform:
  envelope: {code: $.error.code}
  codes: {"*": {}, conflict: {status: 409}}
  cli: {backend: {env: FIXTURE_URL}}
  operations:
    search: {readOnly: true}
    reindex: {probe: true}
    reboot: {probe: true, example: {params: {id: 1}}}
    dump: {exclude: true}
    replaceNote: {example: {params: {id: 1}, body: {id: 1, text: given}}}
paths:
  /notes:
    get: {operationId: listNotes, responses: &ok {"200": {description: ok}}}
    post:
      operationId: addNote
      requestBody: &note
        content:
          application/json:
            schema:
              type: object
              required: [text]
              properties:
                id: {type: integer, example: 2}
                text: {type: string, maxLength: 20}
            examples:
              plain: {value: {id: 1, text: hello}}
              conflict: {value: {id: 3, text: hello}}
      responses: &made {"201": {description: made}}
    put: {operationId: replaceNotes, responses: *ok}
    delete: {operationId: clearNotes, responses: *ok}
  /notes/{id}:
    parameters: [&id {name: id, in: path, required: true, schema: {type: integer, minimum: 1}, example: 1}]
    get: {operationId: getNote, responses: *ok}
    put: {operationId: replaceNote, requestBody: *note, responses: *ok}
    delete: {operationId: removeNote, responses: *ok}
  /notes/{id}/merge:
    parameters: [*id]
    post:
      operationId: mergeNotes
      requestBody:
        content:
          application/json:
            schema:
              type: object
              required: [victimId]
              properties:
                victimId: {type: integer, example: 2}
                also: {type: array, items: {type: object, properties: {note_id: {type: integer, example: 3}}}}
      responses: *ok
  /notes/purge: {post: {operationId: purgeNotes, responses: *ok}}
  /notes/search: {post: {operationId: search, responses: *ok}}
  /drafts: # a creation that links to an older draft first
    post:
      operationId: addDraft
      x-with: {parent_id: 1, origin: {id: 2}}
      responses:
        "201":
          description: made
          links:
            a: {operationId: removeDraft, parameters: {id: $response.body#/parent_id}}
            b: {operationId: removeDraft, parameters: {id: $response.body#/origin/id}}
  /drafts/{id}: {parameters: [*id], delete: {operationId: removeDraft, responses: *ok}}
  /tags: # get or create, which says 201 either way
    get: {operationId: listTags, responses: *ok}
    post: {operationId: addTag, x-finds: 201, responses: *made}
  /tags/{id}: {parameters: [*id], delete: {operationId: removeTag, responses: *ok}}
  /carts: {post: {operationId: addCart, x-finds: 200, responses: *made}} # the same, with no listing
  /carts/{id}: {parameters: [*id], delete: {operationId: removeCart, responses: *ok}}
  /buckets: # the caller names it
    post:
      operationId: addBucket
      requestBody:
        content:
          application/json:
            schema: {type: object, required: [name], properties: {name: {type: string, pattern: '^[a-z0-9]+$', maxLength: 16, example: "1"}}}
      x-named: name
      responses: *made
  /buckets/{name}:
    parameters: [{name: name, in: path, required: true, schema: {type: string, pattern: '^[a-z0-9]+$', maxLength: 16}}]
    delete: {operationId: removeBucket, responses: *ok}
  /slots/{id}: # too few ids for a random one to be free
    parameters: [{name: id, in: path, required: true, schema: {type: integer, minimum: 1, maximum: 3}}]
    get: {operationId: getSlot, responses: *ok}
    put: {operationId: putSlot, responses: *made}
    delete: {operationId: removeSlot, responses: *ok}
  /servers: {get: {operationId: listServers, responses: *ok}}
  /servers/{id}:
    parameters: [*id]
    get: {operationId: getServer, responses: *ok}
    delete: {operationId: removeServer, responses: *ok}
  /servers/{id}/reboot: {parameters: [*id], post: {operationId: reboot, responses: *ok}}
  /servers/{id}/disks: {parameters: [*id], post: {operationId: addDisk, responses: *made}}
  /servers/{id}/disks/{disk}:
    parameters: [*id, {name: disk, in: path, required: true, schema: {type: integer}}]
    delete: {operationId: removeDisk, responses: *ok}
  /settings:
    get: {operationId: getSettings, responses: *ok}
    put: {operationId: putSettings, responses: *ok}
    delete: {operationId: resetSettings, responses: *ok}
  /restart: {post: {operationId: restart, responses: *ok}}
  /restart/{service}:
    parameters: [{name: service, in: path, required: true, schema: {type: string}}]
    post: {operationId: restartOne, responses: *ok}
  /reindex: {post: {operationId: reindex, responses: *ok}}
  /dump: {get: {operationId: dump, responses: *ok}}
  /moved: {get: {operationId: moved, x-redirects: true, responses: {"307": {description: moved}}}}
