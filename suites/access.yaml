cases:
  - name: identity/no-token
    labels: [access]
    steps:
      - call: doctor
        as: none
        expect: {code: UNAUTHORIZED}

  - name: identity/token-without-an-agent
    labels: [access]
    steps:
      - call: doctor
        as: unbound
        expect: {code: IDENTITY_REQUIRED}

  - name: identity/token-of-several-agents
    labels: [access]
    steps:
      - call: doctor
        as: shared
        expect: {code: IDENTITY_AMBIGUOUS}

  - name: identity/observer-only-reads
    labels: [access]
    steps:
      - call: listTasks
        as: observer
        params: {limit: 1}
      - call: createTask
        as: observer
        body: {title: "t-${unique}"}
        expect: {code: FORBIDDEN}

  - name: admit/write-is-granted
    labels: [admission]
    steps:
      - call: admit
        body: {action: write, resource: "src/${unique}"}
        expect:
          equal: {$.granted: true}

  - name: admit/pause-grants-nothing
    labels: [admission]
    serial: true                      # any other admission would move the count
    steps:
      - call: doctor
        save: {before: $.admitted}
      - call: admit
        body: {action: deploy, resource: "services/${unique}"}
        expect: {refusal: needs_you}
      - call: doctor
        expect:
          equal: {$.admitted: "${before}"}

  - name: admit/policy-denies
    labels: [admission, fixtures]
    steps:
      - call: admit
        body: {action: write, resource: "${protectedResource}"}
        expect: {code: POLICY_DENIED}

  - name: admit/gap-is-listed-and-not-sent
    labels: [admission]
    steps:
      - call: admit
        body: {action: network, resource: example.com}
        expect: {code: CAPABILITY_UNAVAILABLE}
      - call: doctor
        expect:
          match:
            $.enforcement_gaps: {type: array, contains: {const: network}}

  - name: doctor/newer-client
    steps:
      - call: doctor
        params: {Coord-Version: 99}
        expect: {code: INCOMPATIBLE_VERSION}
