# A task cannot be deleted, and sandbox tasks are free, so nothing here cleans up.
cases:
  - name: task/completes-by-itself
    labels: [tasks]
    steps:
      - call: createTask
        body:
          capability: "${offeredCapability}"
          location: &lisbon {lat: 38.71, lon: -9.13}
          spec: {subject: "shop front ${unique}", photos: 3}
          complete_after_ms: 50
        save: {id: $.id}
        expect:
          equal: {$.created: true, $.state: queued}
          absent: [$.result]
      - call: getTask
        params: {id: "${id}"}
        until: {equal: {$.state: completed}, within: 2s, every: 25ms}
        expect:
          equal: {$.result.photos: 3}
      - call: cancelTask
        params: {id: "${id}"}
        expect: {code: task_not_cancellable}

  - name: task/cancelled-has-nothing-to-dispute
    labels: [tasks, disputes]
    steps:
      - &order
        call: createTask
        body: &task
          capability: "${offeredCapability}"
          location: *lisbon
          spec: {subject: "shop front ${unique}"}
        save: {id: $.id}
      - call: cancelTask
        params: {id: "${id}"}
        expect:
          equal: {$.state: cancelled}
      - call: disputeTask
        params: {id: "${id}"}
        body: {reason: poor_quality}
        expect: {code: not_disputable}

  - name: task/is-disputed-once
    labels: [tasks, disputes]
    steps:
      - call: createTask
        body:
          capability: "${offeredCapability}"
          location: *lisbon
          spec: {subject: "shop front ${unique}"}
          complete_after_ms: 0
        save: {id: $.id}
      - call: disputeTask
        params: {id: "${id}"}
        body: {reason: changed_my_mind}
        expect: {code: bad_reason}
      - call: disputeTask
        params: {id: "${id}"}
        body: {reason: wrong_place, note: This is the shop next door.}
        parallel: 8
        expect:
          tally: {success: 1, already_disputed: 7}
      - call: disputeTask
        params: {id: "${id}"}
        body: {reason: poor_quality}
        expect: {code: already_disputed}

  - name: task/is-private-to-its-agent
    labels: [tasks, access]
    steps:
      - *order
      - call: getTask
        as: other
        params: {id: "${id}"}
        expect: {code: task_not_found}

  - name: task/violation-names-the-field
    labels: [tasks]
    steps:
      - call: createTask
        body: {capability: "${offeredCapability}", location: *lisbon, spec: {}}
        expect:
          code: schema_violation
          equal: {"$.error.detail.errors[0].path": spec.subject}

  - name: task/key-is-replayed-then-guarded
    labels: [tasks, idempotency]
    steps:
      - call: createTask
        key: "${unique}"
        body: *task
        save: {id: $.id}
      - call: createTask
        key: "${unique}"
        body: *task
        expect:
          equal: {$.id: "${id}"}
      - call: createTask
        key: "${unique}"
        body: {capability: "${offeredCapability}", location: *lisbon, spec: {subject: another shop}}
        expect: {code: idempotency_conflict}

  - name: plan/sandbox-has-no-webhooks
    labels: [access]
    steps:
      - call: createTask
        body:
          capability: "${offeredCapability}"
          location: *lisbon
          spec: {subject: shop front}
          webhook_url: https://agent.example/done
        expect: {code: plan_required}

  - name: plan/key-may-only-read
    labels: [access]
    steps:
      - call: createTask
        as: reader
        body: *task
        expect: {code: forbidden_scope}

  - name: plan/quota-is-used-up
    labels: [access]
    steps:
      - call: createTask
        as: overQuota
        body: *task
        expect: {code: quota_exceeded}

  - name: plan/credit-is-used-up
    labels: [access]
    steps:
      - call: createTask
        as: noCredit
        body: *task
        expect: {code: insufficient_credit}
