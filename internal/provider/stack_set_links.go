package provider

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/content"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rollout"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/template"
)

// noFileSHA256 is the vars_uri_sha256 of a set to which someone else has given variables. It is the hash of no file.
var noFileSHA256 = strings.Repeat("0", 64)

// heldLinks reads links the way that they were read for the set's last deployment. Otherwise a link that expires,
// or becomes readable, would look like new content and redeploy every instance.
type heldLinks struct {
	op     *operation
	prior  *stackSetModel
	ledger *rollout.Ledger
}

var errStillPassedOn = errors.New("it is passed on as it was at the last deployment")

// reload gives content the fingerprint of the last deployment, as far as its links lead to what RFS holds.
func (h heldLinks) reload(
	ctx context.Context, first *content.Content, remote content.Remote,
) (*content.Content, error) {
	if h.ledger.Interim() {
		return first, nil // What RFS holds is not what the links gave.
	}
	wanted := first
	if len(first.Unread) > 0 || h.ledger.Fingerprint().Unread != "" {
		remote.Links = h
		var err error
		if wanted, err = content.Load(ctx, first.Source, remote); err != nil {
			return nil, err
		}
	}
	pinnedFileIsGone := wanted.Source.VarsURISHA256 != "" && wanted.VarsURISHA256 == ""
	if !pinnedFileIsGone {
		return wanted, nil
	}
	// These only identify the content. The pin keeps it from being deployed.
	values, err := h.fileValues(ctx)
	maps.Copy(values, wanted.Values)
	wanted.Values = values
	wanted.Unread = slices.DeleteFunc(wanted.Unread, isVarsURI)
	return wanted, err
}

func isVarsURI(link content.InputError) bool { return link.Input == content.InputVarsURI }

// Download reads a link. If it has become unreadable since the last deployment, what RFS holds stands in for it.
// If it has become readable, it stays unread unless its content is new.
func (h heldLinks) Download(ctx context.Context, link string, limit int64) ([]byte, error) {
	data, readErr := h.op.client.Session().Download(ctx, link, limit)
	isRead, wasRead := readErr == nil, !h.ledger.Fingerprint().PassesOn(link)
	if isRead == wasRead {
		return data, readErr
	}
	held, same, err := h.compareWithHeld(ctx, link, data)
	switch {
	case !isRead && err == nil && len(held) > 0:
		return held, nil
	case isRead && (same || err != nil):
		return nil, errStillPassedOn
	default:
		return data, readErr
	}
}

// compareWithHeld returns what RFS holds from a link, and whether data is the same. RFS holds nothing from a new link.
func (h heldLinks) compareWithHeld(ctx context.Context, link string, data []byte) (held []byte, same bool, err error) {
	isLinkIn := func(attribute types.String) bool {
		return content.LinkAddress(link) == content.LinkAddress(attribute.ValueString())
	}
	switch {
	case isLinkIn(h.prior.TemplateURI):
		held, err = h.op.client.StackSetTemplate(ctx, h.prior.ref())
		return held, templateHash(held) == templateHash(data), err
	case isLinkIn(h.prior.VarsURI) && h.prior.VarsURISHA256.ValueString() != noFileSHA256:
		values, err := h.fileValues(ctx)
		given, _ := template.ParseValues(content.InputVarsURI, data) // Loading has reported what is wrong with it.
		return []byte(values.Encode()), values.Encode() == given.Encode(), err
	default:
		return nil, false, nil
	}
}

// fileValues returns the variables that RFS holds and that state does not show, which came from vars_uri.
func (h heldLinks) fileValues(ctx context.Context) (template.Values, error) {
	set, err := h.op.client.StackSet(ctx, h.prior.ref())
	if err != nil {
		return template.Values{}, err
	}
	held, err := content.ParseHeld(set.Vars)
	for name := range h.prior.recorded().Values() {
		delete(held, name)
	}
	return held, err
}

func templateHash(data []byte) string {
	_, hash := template.DecodeHeld(content.InputTemplateURI, data)
	return hash
}

// unreadLinks returns the links that are passed on to RFS, by input.
func unreadLinks(wanted *content.Content) map[string]string {
	links := map[string]string{}
	for _, unread := range wanted.Unread {
		if isVarsURI(unread) {
			links[unread.Input] = wanted.Source.VarsURI
		} else {
			links[unread.Input] = wanted.Source.TemplateURI
		}
	}
	return links
}
