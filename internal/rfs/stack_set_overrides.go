package rfs

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"sync/atomic"

	"github.com/huaweicloud/huaweicloud-sdk-go-v3/services/rfs/v1/model"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/cloud"
)

// ErrOverridesHidden means that RFS did not show what an instance overrides. The instance may well exist.
var ErrOverridesHidden = errors.New("RFS does not show the instance's overrides")

// addressRounds is how often an instance is asked for before its overrides count as hidden, which gets it redeployed.
const addressRounds = 3

// InstanceOverrides reads the variables in which an instance differs from its set.
func (c *Client) InstanceOverrides(ctx context.Context, set SetRef, region, account string) (Vars, error) {
	for round := range addressRounds {
		// A spell of 404s at the gateway looks like a refusal. A call whose route is certain waits that out.
		if round > 0 {
			if _, err := c.StackSet(ctx, set); err != nil {
				return Vars{}, err
			}
		}
		if vars, err := c.tryAddresses(ctx, set, region, account); !errors.Is(err, errAddressRefused) {
			return vars, err
		}
	}
	return Vars{}, ErrOverridesHidden
}

// tryAddresses spells the slash in an instance's address in three ways. RFS documents it as %2F, but its own SDK can
// send it only escaped twice or unescaped.
func (c *Client) tryAddresses(ctx context.Context, set SetRef, region, account string) (Vars, error) {
	vars, err := c.escapedSlash.try(ctx, func() (Vars, error) {
		return c.showOverrides(ctx, set, region+"/"+account, true)
	})
	for _, slash := range []string{"%2F", "/"} {
		if errors.Is(err, errAddressRefused) {
			vars, err = c.showOverrides(ctx, set, region+slash+account, false)
		}
	}
	return vars, err
}

var errAddressRefused = errors.New("RFS does not take this form of the instance's address")

func (c *Client) showOverrides(ctx context.Context, set SetRef, address string, escapeSlash bool) (Vars, error) {
	setName := func(reply *model.ShowStackInstanceResponse) *string { return &reply.StackSetName }
	show := requiring(api.ShowStackInstance, setName)
	withSlash := func(call *cloud.Call) { call.SlashInPath, call.EscapeLastSlash = true, escapeSlash }
	request := &model.ShowStackInstanceRequest{
		StackSetName: set.Name, StackSetId: optional(set.ID), StackInstanceAddr: address,
	}
	setEnum(&request.CallIdentity, set.Identity)
	// The gateway's 404 counts as transient, but here it is an answer. So only other failures are retried.
	unanswered := func(err error) bool { return errors.Is(err, ErrTransient) && !is404(err) }
	reply, err := call(ctx, c, show, request, withSlash, once)
	if unanswered(err) {
		reply, err = call(ctx, c, show, request, withSlash)
	}
	if unanswered(err) { // All of those retries but the last may have ended in a 404.
		reply, err = call(ctx, c, show, request, withSlash, once)
	}
	switch {
	case is404(err), errors.Is(err, ErrInvalid), errors.Is(err, ErrForbidden):
		return Vars{}, errAddressRefused
	case err != nil:
		return Vars{}, err
	}
	return overridesFrom(value(reply.VarOverrides))
}

// A signatureTrial lets one request find out whether the gateway signs %2F as we do, which it does not document.
// Many at once must not, since the gateway locks a key after a few bad signatures.
type signatureTrial struct {
	begun, failed atomic.Bool
	ended         chan struct{}
}

func (t *signatureTrial) try(ctx context.Context, send func() (Vars, error)) (Vars, error) {
	if isFirst := t.begun.CompareAndSwap(false, true); isFirst {
		defer close(t.ended)
	} else {
		select {
		case <-t.ended:
		case <-ctx.Done():
			return Vars{}, ctx.Err()
		}
	}
	if t.failed.Load() {
		return Vars{}, errAddressRefused
	}
	vars, err := send()
	if errors.Is(err, cloud.ErrUnauthenticated) {
		t.failed.Store(true)
		return Vars{}, errAddressRefused
	}
	return vars, err
}

// overridesFrom reads an object whose keys RFS does not document. What it cannot read is hidden, not empty.
func overridesFrom(wire any) (Vars, error) {
	overrides, isObject := wire.(map[string]any)
	body, _ := overrides["vars_body"].(string)
	file, hasFile := overrides["vars_uri_content"].(string)
	link, _ := overrides["vars_uri"].(string)
	knownKeys := []string{"vars_body", "vars_uri_content", "vars_uri", "use_stack_set_vars"}
	known := slices.ContainsFunc(knownKeys, func(key string) bool {
		_, present := overrides[key]
		return present
	})
	otherType := wire != nil && !isObject
	otherKeys := len(overrides) > 0 && !known
	linkOnly := link != "" && !hasFile
	if otherType || otherKeys || linkOnly {
		return Vars{}, ErrOverridesHidden
	}
	return Vars{Body: body, URIContent: file}, nil
}

// is404 reports a 404, whether the gateway's or the service's.
func is404(err error) bool {
	refusal, ok := errors.AsType[*Error](err)
	return ok && refusal.Status == http.StatusNotFound
}
