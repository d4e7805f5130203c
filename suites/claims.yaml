cases:
  - name: claim/second-agent-is-refused
    labels: [claims, conflicts]
    steps:
      - &create-task
        call: createTask
        body: {title: "t-${unique}"}
        save: {id: $.id}
      - &claim-task
        call: claimTask
        params: {id: "${id}"}
      - call: claimTask
        as: other
        params: {id: "${id}"}
        expect:
          code: TASK_OWNED
          equal: {$.error.details.holder: "${agent}"}
      - call: getTask
        params: {id: "${id}"}
        expect:
          equal: {$.holder: "${agent}", $.revision: 2}
    cleanup: &delete-task
      - call: deleteTask
        params: {id: "${id}"}

  - name: claim/one-of-many-wins
    labels: [claims, conflicts]
    steps:
      - *create-task
      - call: claimTask
        params: {id: "${id}"}
        parallel: 6
        expect:
          tally: {success: 1, TASK_OWNED: 5}
    cleanup: *delete-task

  - name: review/needs-another-agent
    labels: [reviews]
    steps:
      - *create-task
      - *claim-task
      - call: reviewTask
        params: {id: "${id}"}
        body: {verdict: approve}
        expect: {code: SELF_REVIEW_FORBIDDEN}
      - call: reviewTask
        as: other
        params: {id: "${id}"}
        body: {verdict: approve}
        expect:
          equal: {$.state: done}
    cleanup: *delete-task

  - name: review/needs-the-current-artifact-and-passing-checks
    labels: [reviews]
    steps:
      - *create-task
      - call: updateTask
        params: {id: "${id}"}
        body: {artifact: c0ffee00beef, checks: failed}
      - call: reviewTask
        params: {id: "${id}"}
        body: {verdict: approve, artifact: decade00face}
        expect: {code: ARTIFACT_MISMATCH}
      - call: reviewTask
        params: {id: "${id}"}
        body: {verdict: approve, artifact: c0ffee00beef}
        expect: {code: VERIFICATION_FAILED}
      - call: getTask
        params: {id: "${id}"}
        expect:
          equal: {$.state: open, $.revision: 2}
    cleanup: *delete-task
