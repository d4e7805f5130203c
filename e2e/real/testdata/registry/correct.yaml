# What the registry does as its reference says.
vars:
  digest: sha256:dac1d7cfa95021764849fd102524e141488c5e3a90f861dbb5a12d9ac8584f85 # of "layer"
cases:
  - name: version/is-2
    steps:
      - http: {method: GET, path: /v2/}
        expect:
          headers: {Docker-Distribution-Api-Version: registry/2.0}

  - name: blob/is-pushed-pulled-and-deleted
    steps:
      - http: {method: POST, path: "/v2/r${unique}/blobs/uploads/"}
        save: {upload: "header:Location"}
        expect: {status: 202}
      - http: {method: PUT, path: "${upload}&digest=${digest}", headers: {Content-Type: application/octet-stream}, raw: layer}
        expect: {status: 201}
      - http: {method: GET, path: "/v2/r${unique}/blobs/${digest}"}
        expect:
          text: ^layer$
          headers: {Docker-Content-Digest: "${digest}"}
      - http: {method: DELETE, path: "/v2/r${unique}/blobs/${digest}"}
        expect: {status: 202}
      - http: {method: GET, path: "/v2/r${unique}/blobs/${digest}"}
        expect: {code: BLOB_UNKNOWN}
      - http: {method: HEAD, path: "/v2/r${unique}/blobs/${digest}"}
        expect: {status: 404}

  - name: blob/must-match-its-digest
    steps:
      - http: {method: POST, path: "/v2/r${unique}/blobs/uploads/"}
        save: {upload: "header:Location"}
      - http: {method: PUT, path: "${upload}&digest=${digest}", raw: another layer}
        expect: {code: DIGEST_INVALID}

  - name: manifest/must-be-json
    steps:
      - http:
          method: PUT
          path: /v2/r${unique}/manifests/latest
          headers: {Content-Type: application/vnd.docker.distribution.manifest.v2+json}
          raw: "{"
        expect: {code: MANIFEST_INVALID}

  - name: manifest/unknown
    steps:
      - http: {method: GET, path: "/v2/r${unique}/manifests/latest"}
        expect: {code: MANIFEST_UNKNOWN}

  - name: repository/unknown
    steps:
      - http: {method: GET, path: "/v2/r${unique}/tags/list"}
        expect:
          code: NAME_UNKNOWN
          equal: {"$.errors[0].detail.name": "r${unique}"}
