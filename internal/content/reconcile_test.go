package content

import (
	"maps"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/template"
)

func TestReconcileTakesNeitherASecretNorAMaskFromRFS(t *testing.T) {
	t.Parallel()
	deployed, err := template.Parse("template", []byte(`
variable "same" { type = number }
variable "changed" {}
variable "added" {}
variable "masked" {}
variable "added_masked" {}
variable "sealed" {}
variable "added_sealed" {}
variable "was_secret" {}
variable "password" { sensitive = true }
`))
	if err != nil {
		t.Fatal(err)
	}
	held := Held{Template: deployed, Failed: true, Vars: rfs.Vars{
		Plain: map[string]string{
			"same": "3", "changed": "theirs", "added": "theirs", "masked": rfs.Masked, "added_masked": rfs.Masked,
			"was_secret": "theirs", "password": "theirs",
		},
		Encrypted: map[string]rfs.EncryptedVar{"sealed": {Value: rfs.Masked}, "added_sealed": {Value: rfs.Masked}},
	}}
	ours, sealed := cty.StringVal("ours"), map[string]rfs.EncryptedVar{"sealed": {Value: "ours"}}

	got := held.Reconcile(Recorded{Record: Record{SecretNames: []string{"was_secret"}}, Source: Source{
		Vars: template.Values{
			"same": cty.NumberIntVal(3), "changed": ours, "masked": ours, "password": ours, "undeclared": ours,
		},
		Encrypted: sealed,
	}})
	want := template.Values{
		"same": cty.NumberIntVal(3), "changed": cty.StringVal("theirs"), "added": cty.StringVal("theirs"),
		"masked": ours,
	}
	if got.Vars.Encode() != want.Encode() || !maps.Equal(got.Encrypted, sealed) {
		t.Errorf("got\n%s%v\nwant\n%s%v", got.Vars.Encode(), got.Encrypted, want.Encode(), sealed)
	}
}

func TestAnEncryptedVariableThatStateLacksIsNotDroppedUnnoticed(t *testing.T) {
	t.Parallel()
	content, err := Load(t.Context(), Source{TemplateBody: `variable "token" { default = "" }`}, Remote{})
	if err != nil {
		t.Fatal(err)
	}
	held := rfs.Vars{Encrypted: map[string]rfs.EncryptedVar{"token": {Value: rfs.Masked}}}
	if got := content.Dropped(Recorded{}, held); got != `"token"` {
		t.Errorf("dropped %q, want the token", got)
	}
}
