cases:
  - name: unknown-upload
    steps:
      - http: {method: GET, path: /v2/x/blobs/uploads/abc}
        expect: {error: true}

  - name: unknown-route
    steps:
      - http: {method: GET, path: /v2/x/nothing}
        expect: {error: true}
