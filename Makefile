# The lint tool is fetched into .tools when it is first needed.
GOLANGCI_LINT := .tools/golangci-lint-v2.15.0
PREFIX ?= $(HOME)/.local

# The time of the source orders builds, so that a newer binary replaces an older
# node. Uncommitted changes count as now.
BUILT := $(shell git diff --quiet HEAD 2>/dev/null && git log -1 --format=%ct || date +%s)
LDFLAGS := -s -w -X github.com/lake-terminal/lake/transport.built=$(BUILT)

# The folders with JavaScript to lint, and all those whose packages the tests need.
SCRIPTED := integration/xterm integration/mcpclient
PACKAGES := $(addsuffix /node_modules,$(SCRIPTED) integration/agents integration/vite)

.PHONY: run build test test-agents packages lint bench install

run: build
	@unset MAKEFLAGS MAKELEVEL MFLAGS MAKE_TERMOUT MAKE_TERMERR; PATH="$(CURDIR)/bin:$$PATH" bin/lake

build:
	CGO_ENABLED=0 go build -trimpath -ldflags '$(LDFLAGS)' -o bin/lake ./cmd/lake

test:
	@integration/test.sh

test-agents: integration/agents/node_modules integration/agents/extra/node_modules
	LAKE_TEST_ALL_AGENTS=1 go test -count=1 -timeout 15m -parallel 2 -v ./integration/agents

packages: $(PACKAGES)

lint: $(GOLANGCI_LINT) $(addsuffix /node_modules,$(SCRIPTED))
	for os in linux darwin windows; do CGO_ENABLED=0 GOOS=$$os go vet ./... || exit; done
	$(GOLANGCI_LINT) run
	for dir in $(SCRIPTED); do (cd $$dir && npm run --silent lint) || exit; done

bench: build
	go run ./integration/bench $(BENCH)

# The binary is replaced by a rename, which running sessions do not notice.
install: build
	mkdir -p '$(DESTDIR)$(PREFIX)/bin'
	cp bin/lake '$(DESTDIR)$(PREFIX)/bin/.lake.new'
	mv -f '$(DESTDIR)$(PREFIX)/bin/.lake.new' '$(DESTDIR)$(PREFIX)/bin/lake'

$(GOLANGCI_LINT):
	GOBIN="$(CURDIR)/.tools" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(lastword $(subst -, ,$@))
	mv .tools/golangci-lint $@

%/node_modules: %/package-lock.json
	cd $* && npm ci --no-audit --no-fund
	touch $@
