# How to run the dispatch contract against its reference implementation.
# The keys are the ones that it seeds; they open nothing else. Its MCP endpoint
# takes the same headers as its REST API, so no identity needs an env.
write: true

identities:
  default:
    headers: {X-Api-Key: dispatch-demo-key-a-62e1}
  other:
    headers: {X-Api-Key: dispatch-demo-key-b-0bd4}
  revoked:
    headers: {X-Api-Key: dispatch-demo-key-old-8c35}
    gets: key_revoked
  suspended:
    headers: {X-Api-Key: dispatch-demo-key-sus-f719}
    gets: agent_suspended
  throttled:
    headers: {X-Api-Key: dispatch-demo-key-429-d48b}
    gets: rate_limited
  reader:
    headers: {X-Api-Key: dispatch-demo-key-ro-2a6e}
    gets: {code: forbidden_scope, operations: [createTask, cancelTask, disputeTask]}
  overQuota:
    headers: {X-Api-Key: dispatch-demo-key-max-17cf}
    gets: {code: quota_exceeded, operations: [createTask]}
  noCredit:
    headers: {X-Api-Key: dispatch-demo-key-nil-e503}
    gets: {code: insufficient_credit, operations: [createTask]}

params: {capability: photo_survey}

# Seeded fixtures. Name your own here; a case whose var is missing is skipped.
vars:
  offeredCapability: photo_survey
  refusedCapability: follow_person
  deniedCapability: carry_cash        # ruled out by the default agent's policy
  brokenCapability: broken_fixture
