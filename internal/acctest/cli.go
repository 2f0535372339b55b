package acctest

import (
	"context"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/hashicorp/go-version"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-testing/helper/resource"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock/engine"
)

// CLI is the Terraform or OpenTofu that tests run: the one in TF_ACC_TERRAFORM_PATH, else on PATH.
type CLI struct {
	Path     string
	OpenTofu bool
	Version  *version.Version
}

var findCLI = sync.OnceValues(func() (CLI, error) {
	path, err := engine.FindCLI()
	if err != nil {
		return CLI{}, err
	}
	found, err := engine.IdentifyCLI(context.Background(), path)
	if err != nil {
		return CLI{}, err
	}
	product, release, _ := strings.Cut(found.Release, " ")
	number, err := version.NewVersion(release)
	if err != nil {
		return CLI{}, err
	}
	cli := CLI{Path: path, OpenTofu: product == "OpenTofu", Version: number.Core()}
	// Without the variable, terraform-plugin-testing would overlook tofu and download Terraform.
	return cli, os.Setenv("TF_ACC_TERRAFORM_PATH", path)
})

// FindCLI fails the test if there is none.
func FindCLI(t *testing.T) CLI {
	t.Helper()
	cli, err := findCLI()
	if err != nil {
		t.Fatal(err)
	}
	return cli
}

// Feature is something that each CLI has from a version of its own on, if at all.
type Feature struct {
	name, terraform, openTofu string
}

// The features that tests can ask for.
var (
	TestCommand        = Feature{"test command", "1.6", "1.6"}
	ProviderFunctions  = Feature{"provider functions", "1.8", "1.7"}
	MovedAcrossTypes   = Feature{"moved blocks across types", "1.8", "1.10"}
	EphemeralValues    = Feature{"ephemeral values", "1.10", "1.11"}
	WriteOnlyArguments = Feature{"write-only arguments", "1.11", "1.11"}
	Identity           = Feature{"resource identity", "1.12", "1.12"}
	ListResources      = Feature{"list resources", "1.14", ""}
	Actions            = Feature{"actions", "1.14", ""}
)

// Has reports whether the CLI has a feature.
func (c CLI) Has(feature Feature) bool {
	first := feature.terraform
	if c.OpenTofu {
		first = feature.openTofu
	}
	return first != "" && c.Version.GreaterThanOrEqual(version.Must(version.NewVersion(first)))
}

// Require skips the test unless the CLI has all the features.
func Require(t *testing.T, features ...Feature) {
	t.Helper()
	cli := FindCLI(t)
	for _, feature := range features {
		if !cli.Has(feature) {
			t.Skipf("%s %s has no %s", cli.Path, cli.Version, feature.name)
		}
	}
}

// Test runs a terraform-plugin-testing case against the service. It puts the provider's blocks
// after each step's Config, so line numbers stay those of the step.
func (s Service) Test(provider Factory, test resource.TestCase) {
	s.t.Helper()
	FindCLI(s.t)
	test.ProtoV6ProviderFactories = map[string]func() (tfprotov6.ProviderServer, error){"rfs": provider}
	test.Steps = slices.Clone(test.Steps)
	for i, step := range test.Steps {
		if step.Config != "" {
			test.Steps[i].Config += "\n" + RequiredProviders + s.ProviderBlock()
		}
	}
	resource.UnitTest(s.t, test)
}
