package acctest

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"net"
	"os"
	"sync"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6/tf6server"
	"google.golang.org/grpc"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/acctest/peer"
)

// Factory makes a new provider, as providerserver.NewProtocol6WithError does.
type Factory = func() (tfprotov6.ProviderServer, error)

// pluginHost serves the provider for the length of one command.
//
// The CLI starts a provider process for each alias and again for each phase, and connects to an
// attached provider as often. So each connection gets a provider of its own, where the plugin
// library's debug mode would let them all share one, and with it its configuration and memory.
type pluginHost struct {
	listener net.Listener
	stopped  chan error
}

func startPluginHost(ctx context.Context, factory Factory, scope scope) (*pluginHost, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	host := &pluginHost{listener: listener, stopped: make(chan error, 1)}
	go func() { host.stopped <- host.serve(factory, scope) }()
	return host, nil
}

func (h *pluginHost) serve(factory Factory, scope scope) error {
	defer func() { _ = h.listener.Close() }()
	for {
		conn, err := h.listener.Accept()
		if err != nil {
			return nil // stop has closed the listener
		}
		server, err := newPluginServer(factory, scope)
		if err != nil {
			_ = conn.Close()
			return err
		}
		defer server.Stop() // every provider lives until the command has ended
		go func() { _ = server.Serve(listenerOf(conn)) }()
	}
}

func newPluginServer(factory Factory, scope scope) (*grpc.Server, error) {
	made, err := factory()
	if err != nil {
		return nil, err
	}
	provider, ok := made.(fullProvider)
	if !ok {
		return nil, fmt.Errorf("%T does not serve actions and list resources", made)
	}
	plugin := tf6server.GRPCProviderPlugin{
		Name:         ProviderAddress,
		GRPCProvider: func() tfprotov6.ProviderServer { return scopedProvider{provider, scope} },
	}
	server := grpc.NewServer(grpc.MaxRecvMsgSize(math.MaxInt32), grpc.WaitForHandlers(true))
	return server, plugin.GRPCServer(nil, server)
}

// stop cancels whatever the providers are still doing, and waits for them.
func (h *pluginHost) stop() error {
	_ = h.listener.Close()
	return <-h.stopped
}

// environment is the variable that attaches the CLI to the host.
func (h *pluginHost) environment(hasPeer bool) string {
	host := map[string]any{
		"Protocol": "grpc", "ProtocolVersion": 6, "Pid": os.Getpid(), "Test": true,
		"Addr": map[string]string{"Network": "tcp", "String": h.listener.Addr().String()},
	}
	// OpenTofu looks in its own registry for a source without a host, as the examples have it.
	hosts := map[string]any{ProviderAddress: host, "registry.opentofu.org/huaweicloud-rfs/rfs": host}
	if !hasPeer {
		// To move a resource out of the official provider, the CLI needs some provider at that address.
		hosts[peer.Source], hosts["registry.opentofu.org/huaweicloud/huaweicloud"] = host, host
	}
	attachment, _ := json.Marshal(hosts) // plain values always encode
	return "TF_REATTACH_PROVIDERS=" + string(attachment)
}

// connListener accepts one connection that exists already.
type connListener struct {
	pending chan net.Conn
	addr    net.Addr
	close   func()
}

func listenerOf(conn net.Conn) net.Listener {
	pending := make(chan net.Conn, 1)
	pending <- conn
	return connListener{pending, conn.LocalAddr(), sync.OnceFunc(func() {
		close(pending)
		_ = conn.Close()
	})}
}

func (l connListener) Accept() (net.Conn, error) {
	if conn, open := <-l.pending; open {
		return conn, nil
	}
	return nil, net.ErrClosed
}

func (l connListener) Addr() net.Addr { return l.addr }

func (l connListener) Close() error {
	l.close()
	return nil
}
