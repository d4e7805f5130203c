# Tools called by name. Every code but method_not_allowed reaches MCP: the one
# below from here, and the rest from the suites of operations.
cases:
  - name: tool/oversized-arguments
    steps:
      - tool:
          name: quote
          arguments:                  # the aliases expand to more than maxBodyBytes
            line: &line 0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef
            page: &page [*line, *line, *line, *line, *line, *line]
            book: &book [*page, *page, *page, *page, *page, *page]
            shelf: [*book, *book, *book, *book, *book, *book]
        expect: {code: invalid_request}

  - name: tool/refusal-is-an-ordinary-result
    labels: [refusals]
    steps:
      - tool:
          name: create_task
          arguments:
            capability: "${offeredCapability}"
            location: {lat: 52.5, lon: 13.4}
            deadline_minutes: 15
            spec: {subject: "kiosk ${unique}"}
        expect:
          refusal: sla_unavailable
          equal: {$.created: false}
