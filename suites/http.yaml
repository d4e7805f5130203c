# What only HTTP has: statuses, headers and raw bodies.
cases:
  - name: wire/location-and-etag-follow-the-task
    steps:
      - call: createTask
        via: http
        body: {title: "t-${unique}"}
        save: {id: $.id, location: "header:Location"}
        expect: {status: 201}
      - http:
          method: PATCH
          path: "${location}"
          body: {priority: 5}
      - call: checkTask
        via: http
        params: {id: "${id}"}
        expect:
          status: 200
          headers: {ETag: '"2"'}
    cleanup:
      - call: deleteTask
        via: http
        params: {id: "${id}"}

  - name: wire/broken-json
    steps:
      - http:
          method: POST
          path: /v1/tasks
          headers: {Content-Type: application/json}
          raw: '{"title": '
        expect: {code: BAD_REQUEST}

  - name: wire/lease-needs-a-key
    labels: [idempotency]
    steps:
      - call: createLease
        via: http
        key: null
        body: {resource: "src/${unique}", mode: shared}
        expect: {code: BAD_REQUEST}

  - name: wire/token-of-another-daemon
    labels: [access]
    steps:
      - call: listTasks
        via: http
        as: none
        headers: {Authorization: "Bearer ${uuid}"}
        expect: {code: UNAUTHORIZED}
