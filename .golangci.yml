version: "2"

run:
  tests: true
  build-tags: [thorough]

linters:
  default: standard
  enable:
    - errorlint
    - gocritic
    - misspell
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
    - wastedassign
  settings:
    errcheck:
      exclude-functions:
        # Its error is a fault that no read or wait has reported.
        - (*github.com/anywarp/anywarp/device.Queue).Close
    nolintlint:
      require-explanation: true
      require-specific: true
    gocritic:
      disabled-checks:
        - dupSubExpr # x != x is how generic device code tests for NaN
    revive:
      rules:
        - name: context-as-argument
        - name: early-return
        - name: error-naming
        - name: error-return
        - name: error-strings
        - name: exported
        - name: indent-error-flow
        - name: package-comments
        - name: receiver-naming
        - name: superfluous-else
        - name: unused-parameter
        - name: var-naming
    staticcheck:
      checks: [all, -SA4000] # x != x again

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

formatters:
  enable:
    - gofmt
