cases:
  - name: coverage/names-the-nearest-city
    labels: [refusals]
    each:
      - {lat: 41.15, lon: -8.61, nearest: Lisbon}
      - {lat: 53.55, lon: 9.99, nearest: Berlin}
    steps:
      - call: createQuote
        body:
          capability: "${offeredCapability}"
          location: {lat: "${row.lat}", lon: "${row.lon}"}
        expect:
          refusal: coverage_unavailable
          equal: {$.feasible: false, $.nearest_city: "${row.nearest}"}
          match:
            $.distance_km: {type: number, minimum: 200, maximum: 300}

  - name: coverage/refused-task-is-not-ordered
    labels: [refusals]
    serial: true                      # any other order would end the list
    steps:
      - call: createTask
        body:
          capability: "${offeredCapability}"
          location: &lisbon {lat: 38.71, lon: -9.13}
          spec: {subject: "shop front ${unique}"}
        save: {last: $.id}
      - call: createTask
        body:
          capability: "${offeredCapability}"
          location: {lat: 41.15, lon: -8.61}
          spec: {subject: "shop front ${unique}"}
        expect:
          refusal: coverage_unavailable
          equal: {$.created: false}
          absent: [$.id]
      - call: listTasks
        expect:
          equal: {"$.tasks[-1].id": "${last}"}

  - name: deadline/alternative-can-be-ordered
    labels: [refusals]
    steps:
      - call: createQuote
        body:
          capability: "${offeredCapability}"
          location: *lisbon
          deadline_minutes: 5
        save: {minutes: "$.alternatives[0].deadline_minutes", price: "$.alternatives[0].price_cents"}
        expect: {refusal: sla_unavailable}
      - call: createTask
        body:
          capability: "${offeredCapability}"
          location: *lisbon
          deadline_minutes: "${minutes}"
          spec: {subject: "shop front ${unique}"}
        expect:
          equal: {$.offer.price_cents: "${price}"}

  - name: capability/listed-one-can-be-read
    labels: [capabilities]
    steps:
      - call: listCapabilities
        as: none
        save: {first: "$.capabilities[0].capability"}
      - call: getCapability
        params: {capability: "${first}"}

  - name: capability/unknown
    labels: [capabilities]
    steps:
      - call: getCapability
        params: {capability: walk_on_water}
        expect: {code: capability_unknown}

  - name: capability/not-offered
    labels: [capabilities, fixtures]
    steps:
      - call: createQuote
        body: {capability: "${refusedCapability}", location: *lisbon}
        expect: {code: capability_refused}

  - name: capability/against-the-policy
    labels: [capabilities, fixtures]
    steps:
      - call: createQuote
        body: {capability: "${deniedCapability}", location: *lisbon}
        expect: {code: policy_denied}

  - name: capability/broken
    labels: [capabilities, fixtures]
    steps:
      - call: createQuote
        body: {capability: "${brokenCapability}", location: *lisbon}
        expect: {code: server_error}
