# `make help` lists the targets.
SHELL := bash
.SHELLFLAGS := -euo pipefail -c

# The latest tag, for a build that is not a release.
VERSION ?= $(or $(patsubst v%,%,$(shell git describe --tags --abbrev=0 --match 'v*' 2>/dev/null)),0.2.0)
PLUGIN_DIR ?= $(HOME)/.terraform.d/plugins
PACKAGES ?= ./...

PROVIDER := terraform-provider-rfs
SCRIPTS := $(CURDIR)/internal/scripts
TOOL := $(SCRIPTS)/tool
# Starts a recipe that runs Terraform: the one that CLI names, else that on PATH, else a pinned one.
WITH_CLI = TF_ACC_TERRAFORM_PATH=$$($(TOOL) $(or $(CLI),cli)); export TF_ACC_TERRAFORM_PATH;
# Adds the Terraform that runs templates inside the mock, which is of the same series as that of RFS.
WITH_MOCK = $(WITH_CLI) RFS_MOCK_TERRAFORM=$$($(TOOL) terraform-1.5); export RFS_MOCK_TERRAFORM;
# Most tests wait for the mock, so more of them can run at once than there are cores.
GO_TEST = $(WITH_MOCK) go test -count=1 -timeout=60m -parallel=8

export CHECKPOINT_DISABLE := 1
unexport TF_CLI_CONFIG_FILE

.PHONY: build install demo test test-other-readings test-opentofu test-peer soak probe testacc-live lint docs docs-check bench release-check help

build: ## Build the provider as a release does
	CGO_ENABLED=0 go build -trimpath -ldflags '-s -w -X main.version=$(VERSION)' -o $(PROVIDER) .

install: build ## Put the provider where `terraform init` and `tofu init` find it
	@$(SCRIPTS)/install $(PROVIDER) $(VERSION) "$(PLUGIN_DIR)"

demo: build ## Apply, change and destroy examples/stacks-of-stacks against the mock
	@$(WITH_MOCK) $(SCRIPTS)/demo

test: ## Run all tests against the mock, with the race detector
	$(GO_TEST) -race $(PACKAGES) $(TESTARGS)

test-other-readings: export RFS_MOCK_READINGS := other
test-other-readings: ## Run them with the mock playing the other reading of all that RFS leaves undocumented
	$(GO_TEST) $(PACKAGES) $(TESTARGS)

test-opentofu: CLI := tofu
test-opentofu: ## Run them on OpenTofu
	$(GO_TEST) $(PACKAGES) $(TESTARGS)

test-peer: ## Run the official provider, whose binary PEER= names, against the mock, move its resources to this one, and deploy its PEER_EXAMPLES= as stacks
	@test -n '$(PEER)' || { echo 'usage: make test-peer PEER=path/to/terraform-provider-huaweicloud [PEER_EXAMPLES=path/to/its/examples]' >&2; exit 2; }
	export PEER='$(abspath $(PEER))' PEER_EXAMPLES='$(abspath $(PEER_EXAMPLES))'; \
		$(GO_TEST) -v -run OfficialProvider ./internal/rfsmock/... ./internal/provider $(TESTARGS)

soak: export RFS_SOAK := 1
soak: ## Run many more random histories, and give each fault at each call a run of its own
	$(GO_TEST) -run 'RandomHistories|ModelOfRandomEdits|FaultAtEveryCall' $(PACKAGES) $(TESTARGS)

probe: ## Find out what RFS does in the real account ACCOUNT=, whose keys are in the HW_* variables
	@go build -o .tools/ ./internal/cmd/rfsprobe
	@.tools/rfsprobe -account '$(ACCOUNT)' $(PROBEARGS)

testacc-live: export RFS_LIVE := 1
testacc-live: ## Take every type of resource through its lifecycle in the real account of the HW_* variables
	$(GO_TEST) -v -parallel=4 ./internal/provider $(TESTARGS)

lint: ## Check the Go code, the examples' layout and the workflows
	go vet $(PACKAGES)
	"$$($(TOOL) golangci-lint)" run $(PACKAGES)
	@$(WITH_CLI) "$$TF_ACC_TERRAFORM_PATH" fmt -check -diff -recursive examples
	"$$($(TOOL) actionlint)"

docs: build ## Generate docs/ from templates/, examples/ and the schemas
	@$(SCRIPTS)/docs write

docs-check: build ## Fail if docs/ is not what `make docs` writes
	@$(SCRIPTS)/docs check

bench: build ## Time whole commands; PEER= is the official provider's binary, ROWS= selects rows
	go build -o .tools/ ./internal/cmd/bench ./internal/cmd/rfsmock
	@$(WITH_MOCK) .tools/bench -provider $(PROVIDER) -mock .tools/rfsmock -peer '$(PEER)' -rows '$(ROWS)' $(BENCHARGS)

release-check: ## Install the last commit from a release's zip and from a clone, and apply the main example with each
	@$(WITH_MOCK) $(SCRIPTS)/release-check

help: ## List the targets
	@sed -n 's/^\([a-z-]*\):.*## /\1|/p' $(firstword $(MAKEFILE_LIST)) | awk -F'|' '{ printf "  %-20s %s\n", $$1, $$2 }'
	@echo
	@echo "  CLI=terraform, terraform-1.5 or tofu runs a target with that pinned CLI. PACKAGES= and TESTARGS= narrow the tests."
