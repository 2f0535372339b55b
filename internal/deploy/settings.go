package deploy

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
)

// SameSettings reports whether two settings mean the same.
func SameSettings(a, b rfs.StackSettings) bool { return patchFor(a, b) == rfs.StackPatch{} }

func patchFor(current, wanted rfs.StackSettings) (patch rfs.StackPatch) {
	if current.Description != wanted.Description {
		patch.Description = &wanted.Description
	}
	if !maps.Equal(current.AgenciesAs(wanted.Agencies), wanted.AgenciesAs(current.Agencies)) {
		patch.Agencies = &wanted.Agencies
	}
	if current.AutoRollback != wanted.AutoRollback {
		patch.AutoRollback = &wanted.AutoRollback
	}
	if current.DeletionProtection != wanted.DeletionProtection {
		patch.DeletionProtection = &wanted.DeletionProtection
	}
	return patch
}

// configure gives a settled stack the wanted settings, and returns its metadata afterwards.
// It reads them back, because RFS does not document that an empty value clears a setting.
func (s *Stack) configure(ctx context.Context, stack *rfs.Stack, wanted rfs.StackSettings) (*rfs.Stack, error) {
	if SameSettings(stack.Settings, wanted) {
		return stack, nil
	}
	err := s.Client.UpdateStack(ctx, s.Ref, patchFor(stack.Settings, wanted))
	if errors.Is(err, rfs.ErrBusy) && s.changedElsewhere(ctx, stack) {
		return nil, ErrChanged
	}
	if err != nil {
		return nil, fmt.Errorf("changing the stack's settings: %w", err)
	}
	if stack, err = s.Read(ctx); err != nil {
		return nil, err
	}
	if left := patchFor(stack.Settings, wanted); left != (rfs.StackPatch{}) {
		return stack, fmt.Errorf("RFS accepted the new settings, but did not change %s; "+
			"where a setting cannot be removed, give it another value", strings.Join(namesIn(left), ", "))
	}
	return stack, nil
}

func namesIn(patch rfs.StackPatch) []string {
	set := map[string]bool{
		"description":                patch.Description != nil,
		"agencies":                   patch.Agencies != nil,
		"enable_auto_rollback":       patch.AutoRollback != nil,
		"enable_deletion_protection": patch.DeletionProtection != nil,
	}
	maps.DeleteFunc(set, func(_ string, isSet bool) bool { return !isSet })
	return slices.Sorted(maps.Keys(set))
}
