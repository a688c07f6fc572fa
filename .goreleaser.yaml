version: 2
project_name: hindcast

before:
  hooks:
    - go generate ./internal/tools/site
    - .ci/licences licences

builds:
  - main: ./cmd/hindcast
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    tags: [release]
    flags: [-trimpath]
    ldflags: ["-s -w -X main.version={{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    files: [LICENSE, README.md, docs, licences]

checksum:
  name_template: checksums.txt
