# git speaks only in words and exit codes.
cli:
  errors: none
  usage: [1, 129] # an unknown command, and an unknown flag
  interrupted: 130
