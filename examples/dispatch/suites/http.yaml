# What only HTTP has: methods, statuses, headers and raw bodies.
cases:
  - name: wire/wrong-method
    steps:
      - http: {method: GET, path: /v1/quotes}
        expect:
          code: method_not_allowed
          headers: {Allow: POST}

  - name: wire/broken-json
    steps:
      - http:
          method: POST
          path: /v1/quotes
          headers: {Content-Type: application/json}
          raw: '{"capability": '
        expect: {code: invalid_request}

  - name: wire/dispute-at-the-location
    labels: [disputes]
    steps:
      - call: createTask
        via: http
        body:
          capability: "${offeredCapability}"
          location: {lat: 52.5, lon: 13.4}
          spec: {subject: "kiosk ${unique}"}
          complete_after_ms: 0
        save: {location: "header:Location"}
        expect: {status: 201}
      - http:
          method: POST
          path: "${location}/dispute"
          body: {reason: poor_quality}
        expect: {status: 200}
