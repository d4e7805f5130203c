cases:
  - name: door/opens
    labels: [smoke]
    steps: [{call: getDoor, params: {id: front}}]
  - name: door/is-locked
    serial: true
    steps: [{call: getDoor, params: {id: vault}, expect: {refusal: locked}}]
  - name: door/is-missing
    each: [{id: a}, {id: b}, {id: c}, {id: d}]
    steps: [{call: getDoor, params: {id: "${row.id}"}, expect: {code: NO_DOOR}}]
