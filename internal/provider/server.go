package provider

import (
	"context"
	"encoding/json"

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
type server struct{ frameworkServer }

// NewServer returns the provider as Terraform talks to it. The options let a test reach a mock without sockets.
func NewServer(version string, options ...cloud.Option) tfprotov6.ProviderServer {
	framework := providerserver.NewProtocol6(&rfsProvider{version: version, cloudOptions: options})()
	return server{framework.(frameworkServer)} //nolint:forcetypeassert // No test would pass otherwise.
}

// UpgradeResourceState, which Terraform calls whenever it reads state, drops what a stack says of its last apply.
// A plan would otherwise hide the changes that are like the last ones. Dropping them in a refresh would count as drift.
func (s server) UpgradeResourceState(ctx context.Context, req *tfprotov6.UpgradeResourceStateRequest) (*tfprotov6.UpgradeResourceStateResponse, error) {
	if hasChanges := req.TypeName == typePrefix+stackResource.name || req.TypeName == typePrefix+stackSetResource.name; hasChanges && req.RawState != nil {
		req.RawState.JSON = withoutAttributes(req.RawState.JSON, "changes", "receipt_id", "deletes_resources")
	}
	return s.frameworkServer.UpgradeResourceState(ctx, req)
}

// withoutAttributes leaves state that is no JSON object for the framework to report.
func withoutAttributes(state []byte, names ...string) []byte {
	var attributes map[string]json.RawMessage
	if json.Unmarshal(state, &attributes) != nil {
		return state
	}
	for _, name := range names {
		delete(attributes, name)
	}
	stripped, err := json.Marshal(attributes)
	if err != nil {
		return state
	}
	return stripped
}
