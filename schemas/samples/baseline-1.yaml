# Known failures. An entry may have a reason, and expires: YYYY-MM-DD.
format: 1
entries:
  - rule: envelope/request-id-varies
  - case: wrong-code
    surface: http
    rule: expect/status
    reason: tasks are not remembered once deleted
    expires: 2099-12-31
