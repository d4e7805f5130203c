# How to run the coord contract against its reference implementation.
# The tokens are the ones that it seeds; they open nothing else.
write: true

identities:
  default:
    headers: {Authorization: Bearer coord-demo-token-a-5f1c}
    env: {COORD_TOKEN: coord-demo-token-a-5f1c}
  other:
    headers: {Authorization: Bearer coord-demo-token-b-9e27}
    env: {COORD_TOKEN: coord-demo-token-b-9e27}
  observer:                           # may only read
    headers: {Authorization: Bearer coord-demo-token-ro-41d8}
    env: {COORD_TOKEN: coord-demo-token-ro-41d8}
    gets:
      code: FORBIDDEN
      operations: [createTask, updateTask, deleteTask, claimTask, reviewTask, createLease, releaseLease, admit]
  unbound:                            # valid, but names no agent
    headers: {Authorization: Bearer coord-demo-token-nil-c3b6}
    env: {COORD_TOKEN: coord-demo-token-nil-c3b6}
    gets: IDENTITY_REQUIRED
  shared:                             # names several agents
    headers: {Authorization: Bearer coord-demo-token-ab-7a90}
    env: {COORD_TOKEN: coord-demo-token-ab-7a90}
    gets: IDENTITY_AMBIGUOUS

# Seeded fixtures, for the states that no caller can bring about. Name your own
# here; a case whose var is missing is skipped.
vars:
  agent: agent-a                      # the agent behind the default identity
  protectedResource: protected/policy.yaml
  quarantinedResource: fixtures/quarantined
  overloadedResource: fixtures/overloaded
  slowResource: fixtures/slow
  uncertainResource: fixtures/uncertain
  brokenResource: fixtures/broken
