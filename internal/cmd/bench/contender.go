package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"runtime"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/acctest/peer"
)

// A contender is a provider, with the little in which its configuration differs from the other's.
type contender struct {
	source    string
	stackType string
	// endpoints gives the arguments that keep it on the mock.
	endpoints func(mockURL string) string
	// release is the argument that sets the template's one variable to %d.
	release string
	// withoutPreviews is the argument that switches previews off, if it has any.
	withoutPreviews string
	// adopt puts the mock's stacks in the state, which is far quicker than creating hundreds.
	adopt func(*trial, layout)
}

var (
	ours = &contender{
		source:    "registry.terraform.io/huaweicloud-rfs/rfs",
		stackType: "rfs_stack",
		endpoints: func(mockURL string) string {
			return fmt.Sprintf("endpoints = { rfs = %[1]q, iam = %[1]q, sts = %[1]q, obs = %[1]q, "+
				"organizations = %[1]q }\nartifact_bucket = %[2]q\n", mockURL, bucket)
		},
		release:         `vars = { release = %d }`,
		withoutPreviews: "preview_changes = false",
		adopt:           adoptByImport,
	}
	official = &contender{
		source:    peer.Source,
		stackType: "huaweicloud_rfs_stack",
		endpoints: peer.Endpoints,
		release:   `vars_body = "release = %d"`,
		adopt:     adoptByState,
	}
)

func (c *contender) name() string { return path.Base(c.source) }

// install puts the binary where init finds it. As for any user, Terraform then checks its hash at every command.
func (c *contender) install(binary, pluginDir string) error {
	content, err := os.ReadFile(binary)
	if err != nil {
		return err
	}
	dir := filepath.Join(pluginDir, c.source, "1.0.0", runtime.GOOS+"_"+runtime.GOARCH)
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, "terraform-provider-"+c.name()), content, 0o755)
}

func (c *contender) providerConfig(mockURL string) string {
	return fmt.Sprintf(`terraform {
  required_providers {
    %[1]s = { source = %[2]q }
  }
}
provider %[1]q {
%[3]s}
`, c.name(), c.source, peer.Identity+c.endpoints(mockURL))
}

func adoptByImport(t *trial, l layout) {
	t.write("imports.tf", importBlocks(l))
	t.prepare("apply", "-auto-approve", "-parallelism=50")
	t.write("imports.tf", "")
}

// adoptByState writes the stacks into state, since the official provider redeploys what it imports. A refresh then
// completes that state, as an apply would have left it.
func adoptByState(t *trial, l layout) {
	type object = map[string]any
	instances := map[string][]object{}
	for i, stack := range t.mock.Stacks() {
		label, index := l.place(i)
		instances[label] = append(instances[label], object{"index_key": index, "attributes": object{
			"id": stack.ID, "name": stack.Name, "template_body": stack.Content.Template,
			"vars_body": stack.Content.VarsBody,
		}})
	}
	var resources []object
	for label, list := range instances {
		resources = append(resources, object{
			"mode":      "managed",
			"type":      t.stackType,
			"name":      label,
			"provider":  fmt.Sprintf("provider[%q]", t.source),
			"instances": list,
		})
	}
	state, err := json.Marshal(object{"version": 4, "serial": 1, "resources": resources})
	t.check(err)
	t.write("terraform.tfstate", string(state))
	t.prepare("apply", "-refresh-only", "-auto-approve", "-parallelism=50")
}
