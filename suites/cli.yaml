# What only the CLI has: its usage, files, stdin, signals and the hook.
cases:
  - name: command/help-names-the-hook
    steps:
      - exec: {args: [--help]}
        expect: {text: hook pre-write}

  - name: command/unknown-gives-a-hint
    steps:
      - exec: {args: [task, polish]}
        expect: {exit: 2, stderr: coord --help}

  - name: command/body-from-a-file
    steps:
      - exec:
          args: [task, create, --file, task.json]
          dir: "${tmp}"
          files: {task.json: '{"title": "t-${unique}", "priority": 1}'}
        save: {id: $.id}
        expect:
          equal: {$.title: "t-${unique}", $.priority: 1}
    cleanup: &delete-task
      - exec: {args: [task, delete, "${id}"]}

  - name: command/token-comes-from-the-environment
    labels: [access]
    steps:
      - as: none
        exec:
          args: [doctor]
          env: {COORD_TOKEN: "${uuid}"}
        expect: {code: UNAUTHORIZED}

  - name: command/wait-can-be-interrupted
    labels: [waits]
    steps:
      - exec: {args: [task, create, "--title=t-${unique}"]}
        save: {id: $.id}
      - exec:
          args: [task, wait, "${id}", --state=done, --timeout-ms=5000]
          signal: {name: SIGINT, after: 200ms}
        expect: {exit: 130}
    cleanup: *delete-task

  - name: hook/lets-a-write-through
    labels: [admission]
    steps:
      - exec:
          args: [hook, pre-write]
          stdin: '{"path": "src/${unique}"}'
        expect:
          equal: {$.granted: true}

  - name: hook/denies-with-2-whatever-the-code
    labels: [admission, fixtures]
    steps:
      - exec:
          args: [hook, pre-write]
          stdin: '{"path": "${protectedResource}"}'
        waive: {exit/for-code: a hook denies in the way that its harness expects}
        expect: {code: POLICY_DENIED, exit: 2}
