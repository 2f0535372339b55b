# The names of the assets are those that the Terraform and OpenTofu registries expect.
version: 2

project_name: terraform-provider-rfs

builds:
  - binary: "{{ .ProjectName }}_v{{ .Version }}"
    env: [CGO_ENABLED=0]
    flags: [-trimpath]
    ldflags: ["-s -w -X main.version={{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"
    # On one line, which `make release-check` narrows to the platform that it runs on.
    targets: [darwin_amd64, darwin_arm64, freebsd_amd64, linux_amd64, linux_arm64, windows_amd64, windows_arm64]

archives:
  - formats: [zip]
    name_template: "{{ .ProjectName }}_{{ .Version }}_{{ .Os }}_{{ .Arch }}"
    files: [LICENSE]

checksum:
  algorithm: sha256
  name_template: "{{ .ProjectName }}_{{ .Version }}_SHA256SUMS"
  extra_files: &manifest
    - glob: internal/terraform-registry-manifest.json
      name_template: "{{ .ProjectName }}_{{ .Version }}_manifest.json"

signs:
  - artifacts: checksum
    args: [--batch, --local-user, "{{ .Env.GPG_FINGERPRINT }}", --output, "${signature}", --detach-sign, "${artifact}"]

release:
  extra_files: *manifest

snapshot:
  # Without a pre-release suffix, which `terraform init` would pass over.
  version_template: "{{ incpatch .Version }}"

changelog:
  disable: true
