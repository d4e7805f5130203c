spec: ${env.SHOP_URL}/openapi.json
url: ${env.SHOP_URL}
contract: contract.yaml
identities:
  default:
    login:
      steps:
        - call: POST /login
          body: {username: first, password: "${env.SHOP_PASSWORD}"}
          save: {token: $.token}
    headers: {Authorization: "Bearer ${token}"}
  other:
    login:
      steps:
        - call: POST /login
          body: {username: second, password: "${env.SHOP_PASSWORD}"}
          save: {token: $.token}
    headers: {Authorization: "Bearer ${token}"}
