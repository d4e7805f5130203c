cases:
  - name: key/missing
    labels: [access]
    steps:
      - call: listTasks
        as: none
        expect: {code: unauthorized}

  - name: key/revoked
    labels: [access]
    steps:
      - call: listTasks
        as: revoked
        expect: {code: key_revoked}

  - name: key/of-a-suspended-agent
    labels: [access]
    steps:
      - call: listTasks
        as: suspended
        expect: {code: agent_suspended}

  - name: key/used-too-fast
    labels: [access]
    steps:
      - call: listTasks
        as: throttled
        expect: {code: rate_limited}
