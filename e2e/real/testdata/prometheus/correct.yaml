cases:
  - name: query/adds
    steps:
      - call: GET /api/v1/query
        params: {query: 1 + 2, time: 10}
        expect:
          equal: {$.status: success, $.data.result: [10, "3"]}

  - name: query/takes-a-form
    steps:
      - http:
          method: POST
          path: /api/v1/query
          headers: {Content-Type: application/x-www-form-urlencoded}
          body: {query: 2 + 2, time: 10}
        expect:
          equal: {"$.data.result[1]": "4"}

  - name: query/malformed
    steps:
      - call: GET /api/v1/query
        params: {query: "sum("}
        expect: {code: bad_data}

  - name: query/cannot-be-evaluated
    steps:
      - call: GET /api/v1/query
        params: {query: 'label_replace(vector(1), "a", "b", "c", "(")'}
        expect: {code: execution}

  - name: admin/is-off
    steps:
      - http: {method: POST, path: /api/v1/admin/tsdb/snapshot}
        expect: {code: unavailable}
