cases:
  - name: infinite-integer
    steps:
      - call: POST /items
        body: {name: "n-${unique}", quantity: 1e999}
        expect: {error: true}
