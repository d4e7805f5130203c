cases:
  - name: list
    steps:
      - call: listTasks
        params: {bytes: "${bytes}"}
        expect:
          equal: {"$[0].title": task-1, "$[-1].state": open}
