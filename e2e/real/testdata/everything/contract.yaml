# The server words its errors, and each begins with a JSON-RPC code.
mcp:
  errors: {code: 'MCP error (-\d+)'}
codes:
  "-32602": {}
