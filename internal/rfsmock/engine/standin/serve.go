package standin

import (
	"context"
	"encoding/json"
	"fmt"
	"net"
	"os"
	"sync"

	"github.com/hashicorp/terraform-exec/tfexec"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6/tf6server"
	"github.com/hashicorp/terraform-plugin-log/tfsdklog"
	"google.golang.org/grpc"
)

// quiet is a context in which the plugin libraries log nothing, unless TF_LOG asks them to.
var quiet = sync.OnceValue(func() context.Context {
	return tfsdklog.ContextWithTestLogging(context.Background(), "standin")
})

// A Server makes a provider reachable for Terraform.
type Server struct {
	grpc    *grpc.Server
	address net.Addr
}

// Serve listens on a new Unix socket until the server is closed. Unlike tf6server.Serve, it leaves the process's
// signals, standard streams and logger alone, so that many servers can run at once.
func Serve(ctx context.Context, provider tfprotov6.ProviderServer, socket string) (*Server, error) {
	server := grpc.NewServer(
		grpc.UnaryInterceptor(isolate), grpc.StatsHandler(connections{}), grpc.MaxRecvMsgSize(256<<20))
	plugin := tf6server.GRPCProviderPlugin{
		Name: "standin", GRPCProvider: func() tfprotov6.ProviderServer { return provider },
	}
	if err := plugin.GRPCServer(nil, server); err != nil {
		return nil, err
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "unix", socket)
	if err != nil {
		return nil, err
	}
	go server.Serve(listener) //nolint:errcheck // Terraform reports a server that is gone.
	return &Server{grpc: server, address: listener.Addr()}, nil
}

// isolate keeps a call's logs and panics away from the process. Calls are brief, so they need no cancellation.
func isolate(ctx context.Context, req any, info *grpc.UnaryServerInfo, handle grpc.UnaryHandler) (resp any, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the stand-in provider cannot answer %s: %v", info.FullMethod, cause)
		}
	}()
	return handle(context.WithValue(quiet(), instanceKey{}, instanceOf(ctx)), req)
}

// Environment returns the variable that makes Terraform use these servers, which are given by provider source.
func Environment(servers map[string]*Server) (string, error) {
	providers := tfexec.ReattachInfo{}
	for source, s := range servers {
		providers[source] = tfexec.ReattachConfig{
			Protocol: "grpc", ProtocolVersion: 6, Pid: os.Getpid(), Test: true,
			Addr: tfexec.ReattachConfigAddr{Network: s.address.Network(), String: s.address.String()},
		}
	}
	value, err := json.Marshal(providers)
	return "TF_REATTACH_PROVIDERS=" + string(value), err
}

// Close stops the server.
func (s *Server) Close() { s.grpc.Stop() }
