package provider_test

import (
	"fmt"
	"testing"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock"
)

func privateProvider(agency, version, urn string) string {
	return fmt.Sprintf(`
resource "rfs_private_provider" "main" {
  name               = "inventory"
  agency             = %q
  version            = %q
  function_graph_urn = %q
}
resource "rfs_private_provider_version" "next" {
  provider_name      = rfs_private_provider.main.name
  provider_id        = rfs_private_provider.main.id
  version            = "2.0.0"
  function_graph_urn = %q
}
`, agency, version, urn, functionURN("v2"))
}

func TestPrivateProviderLosesVersionsOnlyWhenThePlanSaysSo(t *testing.T) {
	t.Parallel()
	s := newLibraryStory(t)
	providers, ref := s.colleague.Providers(), rfs.Ref{Name: "inventory"}
	s.Config(privateProvider("first", "1.0.0", functionURN("v1")))
	s.Apply()
	s.shows("rfs_private_provider_version.next", "provider_source", "huawei.com/private-provider/inventory")

	s.Config(privateProvider("first", "1.0.0", functionURN("other")))
	s.Run("plan").Fails("1.0.0 exists already with other content")

	// The agency's URN is another spelling of its name.
	s.Config(privateProvider("iam::"+rfsmock.DomainID+":agency:first", "1.1.0", functionURN("other")) + `
data "rfs_private_provider" "old" {
  name    = rfs_private_provider.main.name
  version = "1.0.0"
}
data "rfs_private_providers" "all" {}
output "listed" { value = [for p in data.rfs_private_providers.all.providers : [p.agency, p.provider_source]] }
`)
	s.Apply().Says("0 added, 1 changed, 0 destroyed")
	s.outputs("map[listed:[[first huawei.com/private-provider/inventory]]]")
	s.shows("data.rfs_private_provider.old", "function_graph_urn", functionURN("v1"))

	s.must(providers.DeleteVersion(t.Context(), ref, "1.1.0"))
	s.must(providers.DeleteVersion(t.Context(), ref, "2.0.0"))
	s.Apply().Says("1 added, 1 changed, 0 destroyed")
	expectVersions(s, providers, "inventory", "1.0.0", "1.1.0", "2.0.0")

	s.Config(privateProvider("second", "1.1.0", functionURN("other")))
	s.Apply().Says(
		`Replacing private provider "inventory" deletes its 3 versions, 1.0.0 to 2.0.0`,
		"2 added, 0 changed, 2 destroyed",
	)
	expectVersions(s, providers, "inventory", "1.1.0", "2.0.0")
	s.ExpectNoChanges()
}

func TestPrivateProviderWithoutAVersion(t *testing.T) {
	t.Parallel()
	s := newLibraryStory(t, func(c *rfsmock.Config) { c.Readings.EmptyProviderRefused = true })
	s.Config(`resource "rfs_private_provider" "main" { name = "empty" }`)
	s.TryApply().Fails("Set version and function_graph_urn")

	s.mock.Configure(func(c *rfsmock.Config) { c.Readings.EmptyProviderRefused = false })
	s.Write("data.tf", `data "rfs_private_provider" "main" { name = rfs_private_provider.main.name }`)
	s.Apply()
	s.shows("data.rfs_private_provider.main", "version", "<nil>", "versions", "[]")
}
