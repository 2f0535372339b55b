package engine

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/go-version"
	"github.com/hashicorp/hcl/v2"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock/engine/config"
)

// serviceVersion is the Terraform that RFS is reported to run.
var serviceVersion = version.Must(version.NewVersion("1.5.2"))

// The providers in the mirror of RFS.
const (
	officialSource   = "huawei.com/provider/huaweicloud"
	kubernetesSource = "huawei.com/provider/kubernetes"
)

// DefaultProviderVersions are the published releases of the official provider. RFS has some of them.
const DefaultProviderVersions = ">= 1.0.0, <= 1.97.1"

const kubernetesVersions = ">= 1.0.0, < 4.0.0"

// checkInit reports what would stop terraform init in RFS, in Terraform's words. Like init, it stops at the first
// stage that fails.
func checkInit(template *config.Config, in Input) hcl.Diagnostics {
	if diags := checkModules(template); diags.HasErrors() {
		return diags
	}
	if diags := checkCoreVersion(template); diags.HasErrors() {
		return diags
	}
	return checkProviders(template, in)
}

func checkModules(template *config.Config) (diags hcl.Diagnostics) {
	for _, source := range slices.Sorted(maps.Keys(template.Missing)) {
		detail := fmt.Sprintf("There is no private module at %q.", source)
		diags = diags.Append(config.Problem(template.Missing[source], "Module not found", detail))
	}
	return diags
}

func checkCoreVersion(template *config.Config) (diags hcl.Diagnostics) {
	for _, module := range template.Modules {
		for _, required := range module.RequiredVersions() {
			// Terraform reports a constraint that does not parse.
			if allowed, err := version.NewConstraint(required.Text); err == nil && !allowed.Check(serviceVersion) {
				detail := fmt.Sprintf("This configuration does not support Terraform version %s.", serviceVersion)
				diags = diags.Append(config.Problem(required.At, "Unsupported Terraform Core version", detail))
			}
		}
	}
	return diags
}

func checkProviders(template *config.Config, in Input) (diags hcl.Diagnostics) {
	for _, required := range template.RequiredProviders() {
		if reason := in.whyUnavailable(required); reason != "" {
			diags = diags.Append(&hcl.Diagnostic{
				Severity: hcl.DiagError,
				Summary:  "Failed to query available provider packages",
				Detail: fmt.Sprintf("Could not retrieve the list of available versions for provider %s: %s",
					required.Source.ForDisplay(), reason),
			})
		}
	}
	return diags
}

// whyUnavailable returns "" if RFS has a release of the provider that the template allows.
func (in Input) whyUnavailable(required config.Requirement) string {
	source := required.Source.String()
	releases := in.releasesOf(source)
	if len(releases) == 0 {
		return fmt.Sprintf("provider %s was not found in any of the search locations", source)
	}
	if _, private := in.PrivateProviders[source]; private && !allExact(required.Versions) {
		return fmt.Sprintf("the private provider %s needs an exact version", source)
	}
	text := strings.Join(required.Versions, ", ")
	allowed, err := version.NewConstraint(text)
	if err != nil || slices.ContainsFunc(releases, allowed.Check) {
		return "" // there is no constraint, or a bad one, which Terraform reports
	}
	return "no available releases match the given constraints " + text
}

// allExact reports whether there are constraints, and each names one version.
func allExact(constraints []string) bool {
	isRange := func(constraint string) bool {
		_, err := version.NewVersion(strings.Trim(constraint, "= "))
		return err != nil
	}
	return len(constraints) > 0 && !slices.ContainsFunc(constraints, isRange)
}

func (in Input) releasesOf(source string) []*version.Version {
	switch source {
	case officialSource:
		return releasesWithin(cmp.Or(in.ProviderVersions, DefaultProviderVersions))
	case kubernetesSource:
		return releasesWithin(kubernetesVersions)
	}
	var releases []*version.Version
	for _, number := range in.PrivateProviders[source] {
		if release, err := version.NewVersion(number); err == nil {
			releases = append(releases, release)
		}
	}
	return releases
}

var releasesByRange sync.Map

// releasesWithin takes every number in a range for a release, since the mirror's real list is not published.
func releasesWithin(constraint string) []*version.Version {
	if releases, ok := releasesByRange.Load(constraint); ok {
		return releases.([]*version.Version)
	}
	within, err := version.NewConstraint(constraint)
	if err != nil {
		return nil
	}
	const majors, minors, patches = 4, 200, 10
	var releases []*version.Version
	for n := range majors * minors * patches {
		number := fmt.Sprintf("%d.%d.%d", n/patches/minors, n/patches%minors, n%patches)
		release := version.Must(version.NewVersion(number))
		if within.Check(release) {
			releases = append(releases, release)
		}
	}
	releasesByRange.Store(constraint, releases)
	return releases
}

// CheckProviderVersions returns an error unless the text can be an [Input.ProviderVersions].
func CheckProviderVersions(constraint string) error {
	if len(releasesWithin(constraint)) == 0 {
		return fmt.Errorf("%q is no range of versions, such as %q", constraint, DefaultProviderVersions)
	}
	return nil
}
