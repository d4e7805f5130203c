codes:
  TASK_OWNED: {status: 409, exit: 3}
  NOT_FOUND:  {status: 404, exit: 4}
operations:
  preWriteHook: {waive: {exit/for-code: hooks follow their harness}}
