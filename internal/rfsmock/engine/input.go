package engine

import (
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock/engine/official"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock/engine/standin"
)

// Input is all that a run depends on. The engine changes none of it.
type Input struct {
	// Files is the template, by slash-separated path. An inline one is a single main.tf or main.tf.json.
	Files map[string][]byte
	// Modules holds the files of private modules, by rf:// source. See [ModuleSources].
	Modules map[string]map[string][]byte
	// PrivateProviders holds the versions of the account's private providers, by source.
	PrivateProviders map[string][]string
	// ProviderVersions is the range of the official provider's releases that RFS has. It defaults to
	// [DefaultProviderVersions].
	ProviderVersions string
	// Provider, if set, validates and plans the resources of the official provider.
	Provider *official.Provider
	// VarFiles are tfvars texts. A later one overrides an earlier one.
	VarFiles []string
	// StringVars are taken literally, and override VarFiles.
	StringVars map[string]string
	// State is the [Result.State] of the last run, or empty for a new stack.
	State []byte
	// Seed makes invented ids differ between stacks.
	Seed  string
	Rules Rules
}

// The rules of the stand-in provider, which documents them.
type (
	Rules     = standin.Rules
	Selector  = standin.Selector
	Operation = standin.Operation
	Fail      = standin.Fail
	Drift     = standin.Drift
	Replace   = standin.Replace
)

// The operations that a [Fail] rule can name.
const (
	OpCreate = standin.OpCreate
	OpUpdate = standin.OpUpdate
	OpDelete = standin.OpDelete
	OpRead   = standin.OpRead
	OpPlan   = standin.OpPlan
)
