package rfs

import (
	"context"
	"reflect"
	"slices"
	"strings"

	"github.com/huaweicloud/huaweicloud-sdk-go-v3/core"
	sdk "github.com/huaweicloud/huaweicloud-sdk-go-v3/services/rfs/v1"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/cloud"
)

// api lets a call be named by its SDK method, as in api.DeployStack.
type api = *sdk.RfsClient

// A callOption corrects what call assumes of an operation.
type callOption func(*cloud.Call)

// idempotent marks a POST or DELETE that may be sent again when its reply is lost.
func idempotent(call *cloud.Call) { call.Idempotence = cloud.Idempotent }

// notIdempotent marks a PATCH that must not be sent again when its reply is lost.
func notIdempotent(call *cloud.Call) { call.Idempotence = cloud.NotIdempotent }

// once leaves retries to the caller, such as a waiter, whose retries must come out of the polling budget too.
func once(call *cloud.Call) { call.Once = true }

// readVerbs begin the names of the operations that change nothing.
var readVerbs = []string{"Get", "List", "Show", "Estimate", "Parse"}

// call makes one API call, with the session's signing, pacing and retries. The request needs no ClientRequestId.
func call[Request, Reply any](
	ctx context.Context, c *Client, method func(api, *Request) (*Reply, error), request *Request, options ...callOption,
) (*Reply, error) {
	operation := strings.TrimSuffix(reflect.TypeFor[Request]().Name(), "Request")
	startsWith := func(verb string) bool { return strings.HasPrefix(operation, verb) }
	description := cloud.Call{
		Operation: operation,
		Service:   cloud.RFS,
		Region:    c.region,
		Write:     !slices.ContainsFunc(readVerbs, startsWith),
		Meaning:   func(status int, code string) []error { return meaning(operation, status, code) },
	}
	for _, option := range options {
		option(&description)
	}
	return cloud.Do(ctx, c.session, description, func(client *core.HcHttpClient) (*Reply, error) {
		return method(sdk.NewRfsClient(client), request)
	})
}

// start makes a write whose reply names what it made or started. A reply without that id is as good as lost.
func start[Request, Reply any](
	ctx context.Context,
	c *Client,
	method func(api, *Request) (*Reply, error),
	request *Request,
	id func(*Reply) *string,
	options ...callOption,
) (string, error) {
	reply, err := call(ctx, c, requiring(method, id), request, options...)
	if err != nil {
		return "", err
	}
	return *id(reply), nil
}

// requiring makes a method fail, as it would on a garbled reply, when the reply lacks a field.
func requiring[Request, Reply any](
	method func(api, *Request) (*Reply, error), field func(*Reply) *string,
) func(api, *Request) (*Reply, error) {
	return func(client api, request *Request) (*Reply, error) {
		reply, err := method(client, request)
		if err == nil && value(field(reply)) == "" {
			return nil, errIncompleteReply
		}
		return reply, err
	}
}

// maxContentBytes is twice what RFS accepts as a template, a policy or a module, which leaves room for its packing.
const maxContentBytes = 2 << 20

// download makes a call that redirects to a signed link, and fetches the link without the API's credentials.
func download[Request, Reply any](
	ctx context.Context,
	c *Client,
	method func(api, *Request) (*Reply, error),
	request *Request,
	link func(*Reply) *string,
) ([]byte, error) {
	reply, err := call(ctx, c, requiring(method, link), request, func(call *cloud.Call) { call.Link = true })
	if err != nil {
		return nil, err
	}
	return c.session.Download(ctx, *link(reply), maxContentBytes)
}
