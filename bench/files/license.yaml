cases:
  - name: license
    steps:
      - call: licenses/get
        params: {license: mit}
        expect:
          equal: {$.key: mit, $.spdx_id: MIT}
