cases:
  - name: version
    steps:
      - exec: {args: [--version]}
        expect: {text: ^git version \d}

  - name: diff/exits-1-on-a-difference
    steps:
      - exec: {args: [diff, --no-index, a, b], dir: "${tmp}", files: {a: "same\n", b: "same\n"}}
        expect: {exit: 0}
      - exec: {args: [diff, --no-index, a, b], dir: "${tmp}", files: {b: "other\n"}}
        expect: {exit: 1, text: \+other}

  - name: object/is-stored-and-read
    steps:
      - exec: {args: [init, --quiet], dir: "${tmp}"}
      - exec: {args: [hash-object, -w, --stdin], dir: "${tmp}", stdin: "o-${unique}"}
        save: {id: "text:[0-9a-f]{40,}"}
      - exec: {args: [cat-file, blob, "${id}"], dir: "${tmp}"}
        expect: {text: "^o-${unique}$"}

  - name: fatal/exits-128
    steps:
      - exec: {args: [status], env: {GIT_DIR: "${tmp}/missing"}}
        expect: {exit: 128, stderr: not a git repository}

  # A shell also gives 129 for death by SIGHUP. This is an ordinary exit.
  - name: usage/exits-129
    steps:
      - exec: {args: [--no-such-flag]}
        expect: {exit: 129, stderr: "usage: git"}

  - name: interruption/counts-as-130
    steps:
      - exec:
          args: [-c, "alias.wait=!sleep 20", wait]
          dir: "${tmp}"
          signal: {name: SIGINT, after: 500ms}
        expect: {exit: 130}
