package standin

import (
	"context"

	"google.golang.org/grpc/stats"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock/engine/official"
)

// An instance is one provider block. Terraform starts a process for each, but opens only a connection to the stand-in.
type instance struct {
	settings official.Settings
}

type instanceKey struct{}

func instanceOf(ctx context.Context) *instance { return ctx.Value(instanceKey{}).(*instance) }

// connections gives each connection its instance.
type connections struct{}

func (connections) TagConn(ctx context.Context, _ *stats.ConnTagInfo) context.Context {
	return context.WithValue(ctx, instanceKey{}, &instance{})
}

func (connections) TagRPC(ctx context.Context, _ *stats.RPCTagInfo) context.Context { return ctx }
func (connections) HandleConn(context.Context, stats.ConnStats)                     {}
func (connections) HandleRPC(context.Context, stats.RPCStats)                       {}
