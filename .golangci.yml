version: "2"

run:
  tests: true

linters:
  default: standard # errcheck, govet, ineffassign, staticcheck, unused
  enable:
    - asciicheck
    - bidichk
    - bodyclose
    - copyloopvar
    - depguard
    - dupword
    - durationcheck
    - errorlint
    - exptostd
    - gocheckcompilerdirectives
    - gocritic
    - intrange
    - lll
    - makezero
    - mirror
    - misspell
    - modernize
    - nilerr
    - nilnesserr
    - noctx
    - nolintlint
    - reassign
    - revive
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
    - wastedassign
  settings:
    depguard:
      # Imports point down: provider, deploy, rollout, content, template, rfs, cloud. The mock stands apart.
      rules:
        binary:
          files: ["!$test", "!**/internal/rfsmock/**", "!**/internal/acctest/**", "!**/internal/reliability/**", "!**/internal/cmd/**"]
          deny:
            - pkg: github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock
              desc: the provider links nothing of the mock
            - pkg: github.com/huaweicloud-rfs/terraform-provider-rfs/internal/reliability
              desc: the provider links nothing of its tests
        minitf:
          files: ["!$test", "**/internal/reliability/minitf/**"]
          deny:
            - pkg: github.com/huaweicloud-rfs/terraform-provider-rfs/
              desc: minitf knows a provider only by its protocol
        provider:
          files: ["!$test", "**/internal/provider/**"]
          deny:
            - pkg: net/http
              desc: only rfs and cloud speak HTTP
            - pkg: github.com/huaweicloud/
              desc: only rfs and cloud use Huawei's SDKs
        core:
          files: ["!$test", "**/internal/deploy/**", "**/internal/rollout/**", "**/internal/content/**", "**/internal/tosca/**", "**/internal/template/**", "**/internal/rfs/**", "**/internal/cloud/**"]
          deny:
            - pkg: github.com/hashicorp/terraform-plugin-
              desc: only the provider package speaks Terraform
        rollout:
          files: ["!$test", "**/internal/rollout/**"]
          deny:
            - pkg: github.com/huaweicloud-rfs/terraform-provider-rfs/internal/deploy
              desc: what stacks and stack sets share belongs in content
        content:
          files: ["!$test", "**/internal/content/**", "**/internal/template/**"]
          deny:
            - pkg: github.com/huaweicloud-rfs/terraform-provider-rfs/internal/deploy
              desc: content does not know who deploys it
            - pkg: github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rollout
              desc: content does not know who deploys it
        service:
          files: ["!$test", "**/internal/rfs/**", "**/internal/cloud/**"]
          deny:
            - pkg: github.com/huaweicloud-rfs/terraform-provider-rfs/internal/content
              desc: to rfs and cloud, a template is only text
            - pkg: github.com/huaweicloud-rfs/terraform-provider-rfs/internal/template
              desc: to rfs and cloud, a template is only text
        mock:
          files: ["!$test", "**/internal/rfsmock/**"]
          list-mode: lax
          allow:
            - github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock
          deny:
            - pkg: github.com/huaweicloud-rfs/terraform-provider-rfs/
              desc: the mock shares no code with what it tests
    lll:
      line-length: 120
      tab-width: 4
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    presets:
      - comments # a doc comment is written where a name does not say enough
      - std-error-handling

formatters:
  enable:
    - gofmt
    - goimports
  settings:
    goimports:
      local-prefixes:
        - github.com/huaweicloud-rfs/terraform-provider-rfs

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
