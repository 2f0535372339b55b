package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/template/policy"
)

func policyDigest(data []byte) digest {
	held, err := policy.Decode("policy", data)
	if err != nil {
		return opaqueDigest(data)
	}
	return digestOf(held)
}

// loadPolicy reads and checks the policy. It returns the zero digest for one that is unknown or behind an unread link.
func (m *hookModel) loadPolicy(ctx context.Context, op *operation) (loaded digest, err error) {
	source, data := "policy_body", []byte(m.PolicyBody.ValueString())
	if link := m.PolicyURI.ValueString(); link != "" {
		source = "policy_uri"
		data, err = readLink(ctx, op, source, link, "private hook "+m.Name.String())
		if data == nil {
			return digest{}, err
		}
	} else if len(data) == 0 {
		return digest{}, nil
	}
	read, err := policy.Decode(source, data)
	if err != nil {
		return digest{}, attributeError(source, err)
	}
	return digestOf(read), attributeError(source, read.Check())
}

func hookDraft(c *change[hookModel], loaded digest) (rfs.Draft, error) {
	draft, err := c.planned.content().draft(loaded.sha256)
	draft.Number, draft.Description = c.planned.Version.ValueString(), c.planned.VersionDescription.ValueString()
	draft.URI = c.config.PolicyURI.ValueString()
	if draft.URI == "" {
		draft.Body = loaded.text.ValueString()
	}
	return draft, err
}

func loadHookDraft(ctx context.Context, op *operation, c *change[hookModel]) (rfs.Draft, error) {
	loaded, err := c.config.loadPolicy(ctx, op)
	if err != nil {
		return rfs.Draft{}, err
	}
	return hookDraft(c, loaded)
}

// publishPolicy makes sure that the planned version exists, and chooses its number if the configuration does not.
func publishPolicy(ctx context.Context, op *operation, c *change[hookModel]) error {
	draft, err := loadHookDraft(ctx, op, c)
	if err != nil {
		return err
	}
	hook := c.prior.ref()
	if draft.Number != "" {
		return hookLibrary.ensureVersion(ctx, op, hook, draft)
	}
	versions, err := hookLibrary.in(op.client).Versions(ctx, hook)
	if err != nil {
		return err
	}
	// An apply that failed between adding a version and activating it has left that version as the highest.
	if len(versions) > 0 && draft.Matches != nil {
		highest := versions[len(versions)-1].Number
		data, err := hookLibrary.fetchCurrent(ctx, op, hook, highest)
		if err != nil {
			return err
		}
		if draft.Matches(data) {
			c.planned.Version = types.StringValue(highest)
			return nil
		}
	}
	draft.Number = rfs.NextVersion(versions)
	c.planned.Version = types.StringValue(draft.Number)
	_, err = hookLibrary.in(op.client).AddVersion(ctx, hook, draft)
	return err
}
