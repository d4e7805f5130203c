# Tools called by name, with arguments that no operation would produce.
cases:
  - name: tool/result-is-also-text
    steps:
      - tool: {name: create_task, arguments: {title: "t-${unique}"}}
        save: {id: $.id}
      - tool: {name: get_task, arguments: {id: "${id}"}}
        expect: {text: "t-${unique}"}
    cleanup:
      - tool: {name: delete_task, arguments: {id: "${id}"}}

  - name: tool/unknown-argument-keeps-the-envelope
    steps:
      - tool: {name: list_tasks, arguments: {sort: newest}}
        expect: {code: BAD_REQUEST}
