cases:
  - name: task/lives-and-is-gone
    labels: [tasks]
    steps:
      - call: createTask
        body: {title: "t-${unique}", labels: [docs], due: "2031-05-01"}
        save: {id: $.id}
        expect:
          equal: {$.state: open, $.priority: 3, $.labels: [docs]}
          absent: [$.holder]
      - call: updateTask
        params: {id: "${id}"}
        body: {priority: 1, revision: 1}
      - call: getTask
        params: {id: "${id}"}
        expect:
          equal: {$.title: "t-${unique}", $.priority: 1, $.revision: 2}
      - call: listTasks
        params: {state: open}
        expect:
          text: "t-${unique}"
      - call: deleteTask
        params: {id: "${id}"}
      - call: getTask
        params: {id: "${id}"}
        expect: {code: GONE}
    cleanup: &delete-task
      - call: deleteTask
        params: {id: "${id}"}

  - name: task/unknown-id
    labels: [tasks]
    steps:
      - call: getTask
        params: {id: t_0000000000000000}
        expect: {code: NOT_FOUND}

  - name: task/bad-input
    labels: [tasks]
    each:
      - {title: "", priority: 3}
      - {title: too urgent, priority: 0}
      - {title: too idle, priority: 6}
    steps:
      - call: createTask
        body: {title: "${row.title}", priority: "${row.priority}"}
        expect: {code: BAD_REQUEST}

  - name: task/stale-edit-changes-nothing
    labels: [tasks, conflicts]
    steps:
      - &create-task
        call: createTask
        body: {title: "t-${unique}"}
        save: {id: $.id}
      - call: updateTask
        as: other
        params: {id: "${id}"}
        body: {title: theirs, revision: 1}
      - call: updateTask
        params: {id: "${id}"}
        body: {title: mine, revision: 1}
        expect:
          code: STALE_REVISION
          equal: {$.error.details.revision: 2}
      - call: getTask
        params: {id: "${id}"}
        expect:
          equal: {$.title: theirs, $.revision: 2}
    cleanup: *delete-task

  - name: task/done-is-final
    labels: [tasks]
    steps:
      - *create-task
      - call: updateTask
        params: {id: "${id}"}
        body: {state: done}
      - call: updateTask
        params: {id: "${id}"}
        body: {state: open}
        expect: {code: INVALID_TRANSITION}
    cleanup: *delete-task

  - name: task/dependencies-hold
    labels: [tasks, conflicts]
    steps:
      - *create-task
      - call: createTask
        body: {title: "after-${unique}"}
        save: {dependent: $.id}
      - call: updateTask
        params: {id: "${dependent}"}
        body: {depends_on: ["${id}"]}
      - call: updateTask
        params: {id: "${id}"}
        body: {depends_on: ["${dependent}"]}
        expect: {code: DEPENDENCY_CYCLE}
      - call: deleteTask
        params: {id: "${id}"}
        expect:
          code: CONFLICT
          equal: {$.error.details.dependent: "${dependent}"}
      - call: getTask
        params: {id: "${id}"}
        expect:
          equal: {$.depends_on: [], $.revision: 1}
    cleanup:
      - call: deleteTask
        params: {id: "${dependent}"}
      - call: deleteTask
        params: {id: "${id}"}

  - name: task/dependency-must-exist
    labels: [tasks]
    steps:
      - *create-task
      - call: updateTask
        params: {id: "${id}"}
        body: {depends_on: [t_0000000000000000]}
        expect: {error: true}         # BAD_REQUEST and NOT_FOUND are both fair
    cleanup: *delete-task

  - name: task/body-over-the-limit
    labels: [tasks]
    steps:
      - *create-task
      - call: updateTask
        params: {id: "${id}"}
        body:                         # the aliases expand to more than maxBodyBytes
          line: &line 0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef
          page: &page [*line, *line, *line, *line, *line]
          book: &book [*page, *page, *page, *page, *page]
          shelf: [*book, *book, *book, *book, *book]
        expect: {code: PAYLOAD_TOO_LARGE}
    cleanup: *delete-task

  - name: task/key-is-replayed-then-guarded
    labels: [tasks, idempotency]
    steps:
      - call: createTask
        key: "${unique}"
        body: {title: "t-${unique}"}
        save: {id: $.id}
      - call: createTask
        key: "${unique}"
        body: {title: "t-${unique}"}
        expect:
          equal: {$.id: "${id}"}
      - call: createTask
        key: "${unique}"
        body: {title: "other-${uuid}"}
        expect: {code: IDEMPOTENCY_MISMATCH}
    cleanup: *delete-task

  - name: wait/running-out-is-no-error
    labels: [waits]
    steps:
      - *create-task
      - call: waitForTask
        params: {id: "${id}", state: done, timeout_ms: 10}
        expect: {refusal: no_match}
    cleanup: *delete-task

  - name: wait/resumes-after-a-resync
    labels: [waits]
    steps:
      - *create-task
      - call: waitForTask
        params: {id: "${id}", state: open, cursor: 99}
        save: {cursor: $.error.details.cursor}
        expect: {code: RESYNC_REQUIRED}
      - call: waitForTask
        params: {id: "${id}", state: open, cursor: "${cursor}"}
        expect:
          equal: {$.matched: true}
    cleanup: *delete-task
