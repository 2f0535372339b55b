package content_test

import (
	"encoding/base64"
	"testing"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/content"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
)

func TestRedactorHidesSecretsAndNothingElse(t *testing.T) {
	t.Parallel()
	redactor := content.NewRedactor(nil, rfs.Vars{Body: `
pin   = 7
short = "pass"
long  = "pass\"(word)"
inner = { keys = ["k3y+one"] }
`})
	for message, want := range map[string]string{
		`pin 7 of request a7c77 on line 17`: `pin (sensitive value) of request a7c77 on line 17`,
		`got pass"(word), "pass\"(word)"`:   `got (sensitive value), "(sensitive value)"`,
		`mypassphrase or k3y+one`:           `my(sensitive value)phrase or (sensitive value)`,
	} {
		if got := redactor.Text(message); got != want {
			t.Errorf("Text(%q) = %q, want %q", message, got, want)
		}
	}
	for value, want := range map[string]string{
		"7": content.Hidden, "c7.large": "c7.large",
		base64.StdEncoding.EncodeToString([]byte("echo k3y+one")): content.Hidden,
	} {
		if got := redactor.Value(value); got != want {
			t.Errorf("Value(%q) = %q, want %q", value, got, want)
		}
	}
}
