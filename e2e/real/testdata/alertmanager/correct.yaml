# What Alertmanager does as its spec says.
cases:
  - name: status/has-no-cluster
    steps:
      - call: getStatus
        expect:
          equal: {$.cluster.status: disabled}

  - name: receivers/are-those-configured
    steps:
      - call: getReceivers
        expect:
          equal: {"$[0].name": nobody}

  - name: silence/suppresses-an-alert-until-deleted
    steps:
      - call: postAlerts
        body: [{labels: {alertname: "a-${unique}", team: storage}}]
      - call: postSilences
        body:
          matchers: [{name: alertname, value: "a-${unique}", isRegex: false}]
          startsAt: 2020-01-01T00:00:00Z
          endsAt: 2999-01-01T00:00:00Z
          createdBy: conform
          comment: maintenance
        save: {id: $.silenceID}
      - call: getAlerts
        params: {filter: ['alertname="a-${unique}"', 'team="storage"']}
        until:
          equal: {"$[0].status.state": suppressed}
          within: 10s
        expect:
          equal: {"$[0].status.silencedBy": ["${id}"]}
      - call: deleteSilence
        params: {silenceID: "${id}"}
      - call: getSilence
        params: {silenceID: "${id}"}
        expect:
          equal: {$.status.state: expired}

  - name: silence/unknown-is-not-found
    steps:
      - call: getSilence
        params: {silenceID: "${uuid}"}
        expect: {status: 404}

  - name: filter/malformed-is-rejected
    each: [{filter: "=="}, {filter: 'a=~"("'}]
    steps:
      - call: getAlertGroups
        params: {filter: ["${row.filter}"]}
        expect: {status: 400}
