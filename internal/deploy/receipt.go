package deploy

import (
	"context"
	"errors"
	"fmt"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/content"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
)

// A receipt is an execution plan that says by its name what a Terraform plan has shown. Its template cannot be planned,
// so it can never be applied, and it needs neither variables nor a bucket.
const receiptTemplate = `output "receipt" {
  value = var.never_declared
}
`

// receiptName is that of the receipt for exactly these changes.
func receiptName(about subject, changes Changes) string {
	var parts []string
	for _, change := range changes {
		parts = append(parts, fmt.Sprintf("%q %q %q", change.key(), change.Action, change.Attributes))
	}
	return receiptPrefix + about.String() + content.ShortHash(parts...)
}

// unappliedName is that of the receipt which says that the configuration adds to the applied safeguards.
func unappliedName(applied Safeguards, live *rfs.Stack) string {
	safeguards := fmt.Sprintf("%q %t %t", applied.Protection, applied.Retain, live.Settings.DeletionProtection)
	return unappliedPrefix + content.ShortHash(safeguards)
}

// leaveReceipt does not wait for RFS to plan it, since only its name counts.
func (s *Stack) leaveReceipt(ctx context.Context, name string) error {
	_, err := s.createPlan(ctx, name, receiptDescription, rfs.Payload{TemplateBody: receiptTemplate})
	if errors.Is(err, rfs.ErrNameTaken) {
		return nil // An earlier plan has shown the same.
	}
	return err
}

func errNoReceipt(cause error) error {
	return fmt.Errorf("the plan cannot leave the receipt without which its apply destroys nothing: %w", cause)
}
