# Each case asks only for an error. The rules find what is wrong with it.
cases:
  - name: malformed-json
    steps:
      - http: {method: POST, path: /alerts, headers: {Content-Type: application/json}, raw: "{"}
        expect: {error: true}

  - name: alert-without-labels
    steps:
      - call: postAlerts
        body: [{}]
        expect: {error: true}

  - name: delete-unknown-silence
    steps:
      - call: deleteSilence
        params: {silenceID: "${uuid}"}
        expect: {error: true}
