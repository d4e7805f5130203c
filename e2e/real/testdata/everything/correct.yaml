cases:
  - name: echo/repeats
    steps:
      - tool: {name: echo, arguments: {message: "é-${unique}"}}
        expect: {text: "^Echo: é-${unique}$"}

  - name: sum/adds
    each: [{a: 1, b: 2, sum: 3}, {a: -4, b: 40, sum: 36}]
    steps:
      - tool: {name: get-sum, arguments: {a: "${row.a}", b: "${row.b}"}}
        expect: {text: "is ${row.sum}\\."}

  - name: sum/takes-only-numbers
    steps:
      - tool: {name: get-sum, arguments: {a: one, b: 2}}
        expect: {code: "-32602", text: validation}

  - name: tool/unknown
    steps:
      - tool: {name: no-such-tool, arguments: {}}
        expect: {error: true, text: not found}
