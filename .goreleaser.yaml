version: 2
project_name: lake

before:
  hooks:
    - mkdir -p bin/share
    - go build -trimpath -o bin/share/lake ./cmd/lake
    - sh -c 'cd bin/share && ./lake --man >lake.1 && gzip -9nkf lake.1 && for shell in bash zsh fish; do ./lake --completion $shell >lake.$shell; done'

env:
  - CGO_ENABLED=0

builds:
  - main: ./cmd/lake
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags:
      - -s -w -X github.com/lake-terminal/lake/transport.version={{ .Version }} -X github.com/lake-terminal/lake/transport.built={{ .CommitTimestamp }}
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    files:
      - LICENSE
      - README.md
      - { src: bin/share/lake.1, strip_parent: true }

nfpms:
  # Lean's build tool is called lake too.
  - package_name: lake-terminal
    formats: [deb, rpm]
    description: Keeps terminals alive, and records which person or coding agent ran each command.
    maintainer: The Lake Terminal project
    license: MIT
    section: utils
    suggests: [git, tmux]
    contents:
      - { src: LICENSE, dst: /usr/share/doc/lake-terminal/copyright }
      - { src: bin/share/lake.1.gz, dst: /usr/share/man/man1/lake.1.gz }
      - { src: bin/share/lake.bash, dst: /usr/share/bash-completion/completions/lake }
      - { src: bin/share/lake.fish, dst: /usr/share/fish/vendor_completions.d/lake.fish }
      - { src: bin/share/lake.zsh, dst: /usr/share/zsh/vendor-completions/_lake, packager: deb }
      - { src: bin/share/lake.zsh, dst: /usr/share/zsh/site-functions/_lake, packager: rpm }

checksum:
  name_template: checksums.txt

snapshot:
  version_template: "{{ incminor .Version }}-dev.{{ .CommitTimestamp }}"

changelog:
  disable: true
