package provider

import (
	"context"
	"encoding/json"
	"maps"

	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/cloud"
)

// frameworkServer is all that the framework serves.
type frameworkServer interface {
	tfprotov6.ProviderServer
	tfprotov6.ListResourceServer
	tfprotov6.ActionServer
	tfprotov6.StateStoreServer
}

// server adds what the framework has no hook for.
type server struct {
	frameworkServer
	provider *rfsProvider
}

// NewServer returns the provider as Terraform talks to it. The options let a test reach a mock without sockets.
func NewServer(version string, options ...cloud.Option) tfprotov6.ProviderServer {
	return withShortcuts(context.Background(), newServer(version, options))
}

// NewServerWithoutShortcuts gives the answers against which those of NewServer are tested.
func NewServerWithoutShortcuts(version string, options ...cloud.Option) tfprotov6.ProviderServer {
	return newServer(version, options)
}

func newServer(version string, options []cloud.Option) server {
	provider := &rfsProvider{version: version, cloudOptions: options}
	framework, _ := providerserver.NewProtocol6(provider)().(frameworkServer)
	return server{framework, provider}
}

// UpgradeResourceState, which Terraform calls whenever it reads state, drops what a stack says of its last apply. A
// plan would otherwise hide the changes that are like the last ones. Dropping them in a refresh would count as drift.
func (s server) UpgradeResourceState(
	ctx context.Context, req *tfprotov6.UpgradeResourceStateRequest,
) (*tfprotov6.UpgradeResourceStateResponse, error) {
	hasChanges := isStack(req.TypeName) || req.TypeName == typePrefix+stackSetResource.name
	if hasChanges && req.RawState != nil {
		req.RawState.JSON, _ = withoutLastApply(req.RawState.JSON)
	}
	return s.frameworkServer.UpgradeResourceState(ctx, req)
}

// withoutLastApply also returns the remaining attributes. It leaves what is no JSON object for the framework to report.
func withoutLastApply(state []byte) (stripped []byte, attributes map[string]json.RawMessage) {
	if json.Unmarshal(state, &attributes) != nil {
		return state, nil
	}
	for _, name := range []string{"changes", "receipt_id", "may_destroy"} {
		delete(attributes, name)
	}
	// A missing attribute is null too, and costs Terraform nothing to parse.
	maps.DeleteFunc(attributes, func(_ string, value json.RawMessage) bool { return string(value) == "null" })
	stripped, err := json.Marshal(attributes)
	if err != nil {
		return state, nil
	}
	return stripped, attributes
}
