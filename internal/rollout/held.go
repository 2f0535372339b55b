package rollout

import (
	"context"
	"errors"

	"golang.org/x/sync/errgroup"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/content"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/template"
)

// ReadTemplate fills in Template, unless it cannot be parsed.
func (s *Set) ReadTemplate(ctx context.Context) error {
	if s.Template != nil {
		return nil
	}
	_, err := s.readContent(ctx)
	return err
}

// readContent fetches the set's template and variables.
func (s *Set) readContent(ctx context.Context) (Fingerprint, error) {
	data, err := s.Client.StackSetTemplate(ctx, s.Ref)
	if err != nil {
		return Fingerprint{}, err
	}
	// The variables must be no older than the history that they are recorded against.
	if err := s.readMetadata(ctx); err != nil {
		return Fingerprint{}, err
	}
	vars, err := content.ParseHeld(s.Metadata.Vars)
	if err != nil {
		return Fingerprint{}, err
	}
	var hash string
	s.Template, hash = template.DecodeHeld("the stack set's template", data)
	return NewFingerprint(hash, s.Template, vars), nil
}

// parallelReads is how many instances are read at once.
const parallelReads = 8

// readOverrides returns the overrides of each pair, nil where RFS hides them.
func (s *Set) readOverrides(ctx context.Context, pairs []Pair) ([]Digests, error) {
	if len(pairs) > 0 {
		if err := s.ReadTemplate(ctx); err != nil {
			return nil, err
		}
	}
	overrides := make([]Digests, len(pairs))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallelReads)
	for i, pair := range pairs {
		group.Go(func() error {
			values, err := s.readOverrideValues(ctx, pair)
			if values != nil {
				overrides[i] = digestValues(s.Template, values)
			}
			return err
		})
	}
	return overrides, group.Wait()
}

// readOverrideValues returns nil if RFS hides them.
func (s *Set) readOverrideValues(ctx context.Context, pair Pair) (template.Values, error) {
	vars, err := s.Client.InstanceOverrides(ctx, s.Ref, pair.Region, pair.Account)
	switch {
	case errors.Is(err, rfs.ErrOverridesHidden):
		return nil, nil
	case err != nil:
		return nil, err
	default:
		return content.ParseHeld(vars)
	}
}
