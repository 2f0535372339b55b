package deploy

import (
	"testing"

	"github.com/zclconf/go-cty/cty"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/content"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/template"
)

// RFS does not document how it names what is nested, so it may give the keys of a map.
func TestTheKeysOfASensitiveMapAreHiddenWithItsValues(t *testing.T) {
	t.Parallel()
	parsed, err := template.Parse("test", []byte(`
variable "users" { sensitive = true }
resource "a" "b" {
  users = var.users
  tags  = { owner = "ops" }
}`))
	if err != nil {
		t.Fatal(err)
	}
	preview := &Preview{Changes: Changes{{
		Address: "a.b", Action: Create, instance: instance{resource: "a.b"},
		reported: []rfs.AttributeChange{
			{Name: "users.alice", Target: new("secret")}, {Name: "tags.owner", Target: new("ops")},
		},
	}}}
	preview.addValues(nil, parsed.Evaluate(template.Values{"users": cty.DynamicVal}, false), content.Redactor{})

	const want = "  + a.b\n        tags.owner = \"ops\"\n        users = (sensitive value)"
	if got := preview.Changes.String(); got != want {
		t.Errorf("the preview is\n%s\nand not\n%s", got, want)
	}
}
