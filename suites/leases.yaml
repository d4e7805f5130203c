cases:
  - name: lease/exclusive-keeps-others-out
    labels: [leases, conflicts]
    steps:
      - call: createLease
        body: {resource: "src/${unique}", mode: exclusive}
        save: {id: $.id}
      - call: createLease
        as: other
        body: {resource: "src/${unique}", mode: shared}
        expect:
          code: LEASE_CONFLICT
          equal: {$.error.details.holder: "${agent}"}
      - call: getLease
        params: {id: "${id}"}
        expect:
          equal: {$.holder: "${agent}"}
    cleanup:
      - call: releaseLease
        params: {id: "${id}"}

  - name: lease/shared-lets-others-in
    labels: [leases]
    steps:
      - call: createLease
        body: {resource: "src/${unique}", mode: shared}
        save: {first: $.id}
      - call: createLease
        as: other
        body: {resource: "src/${unique}", mode: shared}
        save: {second: $.id}
    cleanup:
      - call: releaseLease
        params: {id: "${first}"}
      - call: releaseLease
        as: other
        params: {id: "${second}"}

  - name: lease/quarantine
    labels: [leases, fixtures]
    steps:
      - call: createLease
        body: {resource: "${quarantinedResource}", mode: shared}
        expect: {code: RESOURCE_QUARANTINED}

  - name: outage/overload-gives-its-reason
    labels: [fixtures]
    steps:
      - call: createLease
        body: {resource: "${overloadedResource}", mode: shared}
        expect:
          code: UNAVAILABLE
          equal: {$.error.details.reason: writer_queue_full}

  - name: outage/timeout
    labels: [fixtures]
    steps:
      - call: createLease
        body: {resource: "${slowResource}", mode: shared}
        expect: {code: TIMEOUT}

  - name: outage/outcome-unknown
    labels: [fixtures]
    steps:
      - call: createLease
        body: {resource: "${uncertainResource}", mode: shared}
        expect: {code: OUTCOME_UNKNOWN}

  - name: outage/internal-says-nothing
    labels: [fixtures]
    each:                             # twice, so that the messages can be compared
      - {mode: shared}
      - {mode: exclusive}
    steps:
      - call: createLease
        body: {resource: "${brokenResource}", mode: "${row.mode}"}
        expect: {code: INTERNAL}
