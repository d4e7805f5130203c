version: "2"

run:
  build-tags: [real]

linters:
  default: standard
  enable:
    - bodyclose
    - containedctx
    - copyloopvar
    - durationcheck
    - errorlint
    - ginkgolinter
    - gochecknoinits
    - misspell
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
    - wastedassign
  settings:
    errcheck:
      exclude-functions:              # these return a mistake that is already kept, for chaining
        - (*github.com/conform/conform/internal/source.Checker).Failf
        - (*github.com/conform/conform/internal/source.Checker).wrong
        - (*github.com/conform/conform/internal/lint.linter).add
        - (*github.com/conform/conform/internal/lint.linter).warn
        - (*github.com/conform/conform/internal/lint.linter).warnf
        - (*github.com/conform/conform/internal/core.Mistake).Hintf
        - (*github.com/conform/conform/internal/core.Mistake).Suggest
    staticcheck:
      dot-import-whitelist: [github.com/onsi/ginkgo/v2, github.com/onsi/gomega]
    revive:
      rules:
        - name: context-as-argument
        - name: error-return
        - name: error-strings
        - name: exported
        - name: indent-error-flow
        - name: package-comments
        - name: receiver-naming
        - name: unused-parameter
        - name: var-naming
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    presets: [std-error-handling]

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/conform/conform]
