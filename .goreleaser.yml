# The names of the assets are those that the Terraform and OpenTofu registries expect.
version: 2

project_name: terraform-provider-rfs

builds:
  - &build
    id: provider
    binary: "{{ .ProjectName }}_v{{ .Version }}"
    env: [CGO_ENABLED=0]
    flags: [-trimpath]
    ldflags: ["-s -w -X main.version={{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"
    # On one line, which `make release-check` narrows to the platform that it runs on.
    targets: [darwin_amd64, darwin_arm64, freebsd_amd64, linux_amd64, linux_arm64, windows_amd64, windows_arm64]
  - <<: *build
    id: rfsmock
    binary: rfsmock
    main: ./internal/cmd/rfsmock
  - <<: *build
    id: rfsprobe
    binary: rfsprobe
    main: ./internal/cmd/rfsprobe

archives:
  - id: provider
    ids: [provider]
    formats: [zip]
    name_template: "{{ .ProjectName }}_{{ .Version }}_{{ .Os }}_{{ .Arch }}"
    files: [LICENSE]
  # A tool's archive is no zip and lacks the project's name, so that no registry takes it for the provider.
  - id: rfsmock
    ids: [rfsmock]
    formats: [tar.gz]
    name_template: "rfsmock_{{ .Version }}_{{ .Os }}_{{ .Arch }}"
    files: [LICENSE, examples]
  - id: rfsprobe
    ids: [rfsprobe]
    formats: [tar.gz]
    name_template: "rfsprobe_{{ .Version }}_{{ .Os }}_{{ .Arch }}"
    files: [LICENSE]

checksum:
  # The Terraform registry refuses a release whose checksums name anything but the provider's zips and manifest.
  ids: [provider]
  algorithm: sha256
  name_template: "{{ .ProjectName }}_{{ .Version }}_SHA256SUMS"
  extra_files: &manifest
    - glob: internal/terraform-registry-manifest.json
      name_template: "{{ .ProjectName }}_{{ .Version }}_manifest.json"

signs:
  - id: checksums
    artifacts: checksum
    args: &gpg [--batch, --local-user, "{{ .Env.GPG_FINGERPRINT }}", --output, "${signature}", --detach-sign, "${artifact}"]
  # The checksums leave the tools out, so each has a signature of its own.
  - id: tools
    artifacts: archive
    ids: [rfsmock, rfsprobe]
    args: *gpg

release:
  extra_files: *manifest

snapshot:
  # Without a pre-release suffix, which `terraform init` would pass over.
  version_template: "{{ incpatch .Version }}"

changelog:
  disable: true
