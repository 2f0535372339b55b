package acctest

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/acctest/peer"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock/engine/fence"
)

// PeerWorkspace is a Workspace that also has the official provider, from the binary that PEER names. Without that
// variable it skips the test.
func (m *Mock) PeerWorkspace(provider Factory) *Workspace {
	m.t.Helper()
	binary := os.Getenv("PEER")
	if binary == "" {
		m.t.Skip("PEER does not name the official provider's binary")
	}
	if _, err := os.Stat(binary); err != nil || !filepath.IsAbs(binary) {
		m.t.Fatalf("PEER must be the absolute path of the official provider's binary, and is %q", binary)
	}
	w := m.Workspace(provider)
	w.peerDir = m.t.TempDir()
	w.must(os.Symlink(binary, filepath.Join(w.peerDir, "terraform-provider-huaweicloud")))
	w.configureCLI()
	w.Write("provider.tf", fmt.Sprintf(`terraform {
  required_providers {
    rfs         = { source = %q }
    huaweicloud = { source = %q }
  }
}
provider "huaweicloud" {
%s}
%s`, ProviderAddress, peer.Source, peer.Identity+peer.Endpoints(m.URL()), m.ProviderBlock()))

	proxy := fence.New()
	m.t.Cleanup(func() { w.must(proxy.Close()) })
	w.Env = append(w.Env, proxy.Environment()...)
	return w
}

// OfficialState replaces the state with one of the official provider, given each resource's attributes by its address.
func (w *Workspace) OfficialState(attributes map[string]map[string]any) {
	w.t.Helper()
	var resources []any
	for address, instance := range attributes {
		resourceType, name, _ := strings.Cut(address, ".")
		resources = append(resources, map[string]any{
			"mode": "managed", "type": resourceType, "name": name,
			"provider":  fmt.Sprintf("provider[%q]", peer.Source),
			"instances": []any{map[string]any{"schema_version": 0, "attributes": instance}},
		})
	}
	state, err := json.Marshal(map[string]any{
		"version": 4, "terraform_version": "1.5.7", "serial": 1, "lineage": "official", "resources": resources,
	})
	w.must(err)
	w.Write("terraform.tfstate", string(state))
}
