package content_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/content"
)

func TestOnlyTheFirstOfManyMissingVariablesAreReported(t *testing.T) {
	t.Parallel()
	var body strings.Builder
	for i := range 20_000 {
		fmt.Fprintf(&body, "variable \"v%d\" {}\n", i)
	}
	_, err := content.Load(t.Context(), content.Source{TemplateBody: body.String()}, content.Remote{})
	faults, _ := errors.AsType[content.InputErrors](err)
	if len(faults) == 0 || len(faults) > 51 || !strings.Contains(err.Error(), "there are more faults") {
		t.Errorf("%d faults: %.300v", len(faults), err)
	}
}
