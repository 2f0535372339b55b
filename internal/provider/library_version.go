package provider

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
)

var validVersion = []validator.String{checkedBy(rfs.ValidateVersion)}

// versionNoteAttribute belongs to a resource that adds versions to itself.
func versionNoteAttribute() schema.StringAttribute {
	return descriptionAttribute("Is stored with each version that is added, like a commit's message. " +
		"Editing it alone adds no version and changes none.")
}

// creationTime keeps the fraction of a second, which helps to tell a version from an earlier one of its number.
func creationTime(version rfs.Version) types.String {
	if version.CreatedAt.IsZero() {
		return types.StringNull()
	}
	return types.StringValue(version.CreatedAt.UTC().Format(time.RFC3339Nano))
}

// fetchCurrent downloads a version that was just seen.
func (l library[D]) fetchCurrent(ctx context.Context, op *operation, entry rfs.Ref, number string) ([]byte, error) {
	data, err := l.in(op.client).Content(ctx, entry, number)
	return data, versionVanished(err)
}

// versionVanished explains a version that was listed and then not found.
func versionVanished(err error) error {
	if errors.Is(err, rfs.ErrNotFound) {
		return fmt.Errorf("a version was deleted while it was being read; try again: %w", err)
	}
	return err
}

// hasVersion reports whether the draft's version exists already. One that exists with other content is an error.
func (l library[D]) hasVersion(ctx context.Context, op *operation, entry rfs.Ref, draft rfs.Draft) (bool, error) {
	refusal := func(reason string) error {
		return attributeError("version", fmt.Errorf("%s %s; choose a new number", draft.Number, reason))
	}
	held, err := l.in(op.client).Content(ctx, entry, draft.Number)
	switch {
	case errors.Is(err, rfs.ErrNotFound):
		return false, nil
	case err != nil:
		return false, err
	case draft.Matches == nil:
		return false, refusal("exists already, and cannot be compared with a link that cannot be read")
	case !draft.Matches(held):
		return false, refusal("exists already with other content, and a version never changes")
	default:
		return true, nil
	}
}

// ensureVersion adds the draft's version, unless the entry holds it already.
func (l library[D]) ensureVersion(ctx context.Context, op *operation, entry rfs.Ref, draft rfs.Draft) error {
	if exists, err := l.hasVersion(ctx, op, entry, draft); exists || err != nil {
		return err
	}
	_, err := l.in(op.client).AddVersion(ctx, entry, draft)
	return err
}
