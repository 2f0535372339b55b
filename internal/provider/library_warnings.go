package provider

import (
	"context"
	"fmt"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
)

// warnOfLostVersions tells what Terraform's own plan cannot: that deleting an entry deletes its versions.
// It reports whether any may be lost.
func (l library[D]) warnOfLostVersions(ctx context.Context, op *operation, step entryStep) bool {
	switch {
	case step.prior == nil:
		return l.warnIfTaken(ctx, op, step.planned.Name.ValueString())
	case step.planned == nil:
		return l.warnOfDeletion(ctx, op, "Destroying", step.prior)
	case step.replacing:
		return l.warnOfDeletion(ctx, op, "Replacing", step.prior)
	}
	return false
}

func (l library[D]) warnOfDeletion(ctx context.Context, op *operation, verb string, entry *entryModel) bool {
	lost := allVersions
	if op.account != nil {
		// The entry is in its old region, even if the plan moves it.
		lost = l.describeVersions(ctx, op.clientFor(entry.Region.ValueString()), entry.ref())
	}
	if lost != "" {
		op.warn(fmt.Sprintf("%s %s %q deletes %s", verb, l.noun, entry.Name.ValueString(), lost),
			"RFS deletes the versions along with the "+l.noun+", also those that were added outside this "+
				"configuration, and does not check whether they are in use.")
	}
	return lost != ""
}

// warnIfTaken looks at a creation, because that is all that a provider sees of a replacement by taint or -replace.
// For -replace, Terraform drops the warning.
func (l library[D]) warnIfTaken(ctx context.Context, op *operation, name string) bool {
	if op.client == nil || name == "" {
		return false
	}
	entry, err := l.in(op.client).Get(ctx, rfs.Ref{Name: name})
	if err != nil {
		return false
	}
	lost := l.describeVersions(ctx, op.client, entry.Ref)
	if lost != "" {
		op.warn(fmt.Sprintf("The %s %q exists already, and replacing it deletes %s", l.noun, name, lost),
			"If the resource is tainted, terraform untaint keeps the versions. If it is new, "+
				"creating it will fail: import the "+l.noun+" instead.")
	}
	return lost != ""
}

const allVersions = "all its versions"

// describeVersions names an entry's versions for a warning, even if they cannot be listed. It is empty for none.
func (l library[D]) describeVersions(ctx context.Context, client *rfs.Client, entry rfs.Ref) string {
	versions, err := l.in(client).Versions(ctx, entry)
	switch {
	case err != nil:
		return allVersions
	case len(versions) == 0:
		return ""
	case len(versions) == 1:
		return "its only version, " + versions[0].Number
	default:
		lowest, highest := versions[0], versions[len(versions)-1]
		return fmt.Sprintf("its %d versions, %s to %s", len(versions), lowest.Number, highest.Number)
	}
}
