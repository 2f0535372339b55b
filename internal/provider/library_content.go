package provider

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/content"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/template"
)

// versionContent points at the attributes in which a resource gives and records the content of a version.
// It is how templates, policies and modules share their planning and their drift detection.
type versionContent struct {
	sourceAttributes

	// createdAt is that of the version that sha256 was taken from.
	createdAt *types.String
	// digest reads what a source or the service holds.
	digest func(data []byte) digest
	// portingUnknown means that port_template is not known yet.
	portingUnknown bool
}

// digest is what state keeps of some content.
type digest struct {
	sha256 string
	text   types.String // null unless the content is one text
}

// decoded is a template or a policy.
type decoded interface {
	SHA256() string
	Text() (string, bool)
}

func digestOf(content decoded) digest {
	text, _ := content.Text()
	return digest{sha256: content.SHA256(), text: stringOrNull(text)}
}

// opaqueDigest stands for content that the service holds and that cannot be read. It equals no valid source.
func opaqueDigest(data []byte) digest {
	return digest{sha256: template.Archive{"": string(data)}.SHA256()}
}

func (c versionContent) sources() []*types.String {
	isNil := func(source *types.String) bool { return source == nil }
	return slices.DeleteFunc([]*types.String{c.body, c.dir, c.uri}, isNil)
}

func (c versionContent) known() bool {
	return !c.portingUnknown && !slices.ContainsFunc(c.sources(), (*types.String).IsUnknown)
}

// sourceless is true of an object that was imported, until its first apply.
func (c versionContent) sourceless() bool {
	return !slices.ContainsFunc(c.sources(), func(source *types.String) bool { return !source.IsNull() })
}

// plan sets the planned hash, and reports whether the content differs from prior's, or may. The hash of the sources is
// empty if they are not known yet, or are a link that was not read. prior is nil if there is nothing to compare with.
func (c versionContent) plan(prior *versionContent, sha256 string) (changed bool) {
	switch {
	case prior == nil || !c.known():
		changed = true
	case sha256 != "":
		changed = sha256 != prior.sha256.ValueString()
	default:
		newAddress := content.LinkAddress(c.uri.ValueString()) != content.LinkAddress(prior.uri.ValueString())
		changed = !prior.sourceless() && newAddress
	}
	if prior != nil {
		// The old signature stays even for new content, since the plan and the apply may differ on whether it is new.
		// That is why a version is always made from the configuration's link, and never from the planned one.
		*c.uri = keptLink(*prior.uri, *c.uri)
		*c.sha256, *c.createdAt = *prior.sha256, *prior.createdAt
	}
	if changed {
		c.planVersion(sha256)
	}
	return changed
}

// planVersion plans that the content comes from another version than it did.
func (c versionContent) planVersion(sha256 string) {
	*c.sha256, *c.createdAt = types.StringUnknown(), types.StringUnknown()
	if sha256 != "" {
		*c.sha256 = types.StringValue(sha256)
	}
}

// linkAwaitsApply reports whether the source is a link that the plan has no client to read, and the apply will have.
func (c versionContent) linkAwaitsApply(op *operation) bool {
	return op.client == nil && !c.uri.IsNull()
}

// errLinkExpired stops the plan of a replacement. Found at apply, it would come after the old versions are gone.
var errLinkExpired = errors.New("the link has expired, so a replacement would delete what RFS holds and then fail to " +
	"add it again; sign the link again")

// linkExpired reports whether the source is a link that was not read, and that RFS will not be able to read either.
func (c versionContent) linkExpired(sha256 string) bool {
	return sha256 == "" && content.LinkExpired(c.uri.ValueString(), time.Now())
}

// draft starts a version from sources that were read again for the apply. sha256 is empty for a link that was not read.
func (c versionContent) draft(sha256 string) (rfs.Draft, error) {
	if sha256 == "" {
		return rfs.Draft{}, nil
	}
	if !c.sha256.IsUnknown() && c.sha256.ValueString() != sha256 {
		return rfs.Draft{}, errors.New("the content has changed since the plan was made; make a new plan")
	}
	return rfs.Draft{Matches: func(data []byte) bool { return c.digest(data).sha256 == sha256 }}, nil
}

// isFrom reports whether state was taken from this very version, whose content then need not be fetched again.
// It goes by the time of creation, because a number can be used again after a deletion.
func (c versionContent) isFrom(version rfs.Version) bool {
	return !c.sha256.IsNull() && !c.createdAt.IsNull() && c.createdAt.Equal(creationTime(version))
}

// refresh records another version than the one that state was taken from. State that was imported or moved has no
// hash yet, and adopts the version.
func (c versionContent) refresh(version rfs.Version, data []byte) {
	importing := c.sha256.IsNull() && c.sourceless()
	if c.body != nil && !c.body.IsNull() {
		*c.sha256 = types.StringValue(c.digest([]byte(c.body.ValueString())).sha256)
	}
	c.observe(c.digest(data), importing)
	*c.createdAt = creationTime(version)
}

// completeContent completes the planned content from the version of that number.
func (l library[D]) completeContent(
	ctx context.Context, op *operation, entry rfs.Ref, number string, content versionContent,
) (rfs.Version, error) {
	version, err := l.in(op.client).Version(ctx, entry, number)
	if err != nil {
		return version, err
	}
	if content.sha256.IsUnknown() {
		data, err := l.fetchCurrent(ctx, op, entry, number)
		if err != nil {
			return version, err
		}
		*content.sha256 = types.StringValue(content.digest(data).sha256)
	}
	*content.createdAt = creationTime(version)
	return version, nil
}

// readLink returns nil for a link that is not read, and warns of it.
func readLink(ctx context.Context, op *operation, attribute, link, subject string) ([]byte, error) {
	warn := func(err error) { op.warnUnread(attribute, subject, err) }
	data, err := content.ReadLink(ctx, op.remote().Links, link, warn)
	return data, attributeError(attribute, err)
}
