write: true
identities:
  default: {headers: {Authorization: Bearer first-token}}
  other: {headers: {Authorization: Bearer second-token}}
