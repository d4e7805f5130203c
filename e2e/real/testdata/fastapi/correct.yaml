cases:
  - name: item/is-private-to-its-owner
    steps:
      - call: POST /items
        body: {name: "n-${unique}", quantity: 3}
        save: {id: $.id}
        expect:
          equal: {$.owner: first, $.sku: null}
      - call: GET /items/{item_id}
        params: {item_id: "${id}"}
        expect:
          equal: {$.name: "n-${unique}"}
      - call: GET /items/{item_id}
        as: other
        params: {item_id: "${id}"}
        expect:
          status: 404
          match: {$.detail: {type: string}}
    cleanup:
      - call: DELETE /items/{item_id}
        params: {item_id: "${id}"}

  - name: item/needs-a-name
    steps:
      - call: POST /items
        body: {quantity: 3}
        expect:
          status: 422
          equal: {"$.detail[0].loc": [body, name]}

  - name: items/need-a-login
    steps:
      - call: GET /items
        as: none
        expect: {status: 401}
