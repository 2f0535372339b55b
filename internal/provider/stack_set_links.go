package provider

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/content"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rollout"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/template"
)

// noFile is the vars_uri_sha256 of a set to which someone else has given variables. It is the hash of no file.
var noFile = strings.Repeat("0", 64)

// heldLinks reads links the way that they were read for the set's last deployment. Otherwise a link that expires,
// or becomes readable, would look like new content and redeploy every instance.
type heldLinks struct {
	op     *operation
	prior  *stackSetModel
	ledger *rollout.Ledger
}

var errStillPassedOn = errors.New("it is passed on as it was at the last deployment")

// reload returns content that is identified as the deployed one was, wherever its links lead to what RFS holds.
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
	if pinnedFileIsGone := wanted.Source.VarsURISHA256 != "" && wanted.VarsURISHA256 == ""; !pinnedFileIsGone {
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

func (h heldLinks) Download(ctx context.Context, link string, limit int64) ([]byte, error) {
	data, readErr := h.op.client.Session().Download(ctx, link, limit)
	address := content.LinkAddress(link)
	if wasRead := !h.ledger.Fingerprint().PassesOn(link); wasRead == (readErr == nil) {
		return data, readErr
	}

	var held []byte
	var same bool
	var err error
	switch {
	case address == content.LinkAddress(h.prior.TemplateURI.ValueString()):
		held, err = h.op.client.StackSetTemplate(ctx, h.prior.ref())
		same = templateHash(held) == templateHash(data)
	case address == content.LinkAddress(h.prior.VarsURI.ValueString()) && h.prior.VarsURISHA256.ValueString() != noFile:
		var values template.Values
		values, err = h.fileValues(ctx)
		given, _ := template.ParseValues(content.InputVarsURI, data) // Loading has reported what is wrong with it.
		held, same = []byte(values.Encode()), values.Encode() == given.Encode()
	}
	switch {
	case readErr != nil && err == nil && len(held) > 0:
		return held, nil
	case readErr == nil && (same || err != nil):
		return nil, errStillPassedOn
	default:
		return data, readErr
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
	for _, fault := range wanted.Unread {
		if links[fault.Input] = wanted.Source.TemplateURI; isVarsURI(fault) {
			links[fault.Input] = wanted.Source.VarsURI
		}
	}
	return links
}
