package official

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"sync/atomic"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/go-plugin"
	_ "github.com/hashicorp/terraform-plugin-go/tfprotov5/tf5server" // registers the protocol's messages
	"google.golang.org/grpc"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
)

// handshake is how Terraform greets a provider that speaks version 5 of its protocol.
var handshake = plugin.HandshakeConfig{
	ProtocolVersion:  5,
	MagicCookieKey:   "TF_PLUGIN_MAGIC_COOKIE",
	MagicCookieValue: "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2",
}

// A process is one life of the provider's binary.
type process struct {
	plugin   *plugin.Client
	conn     *grpc.ClientConn
	panicked panicLine
	settings []byte // what it was last configured with
}

func startProcess(path string, environment []string) (*process, error) {
	cmd := exec.Command(path) //nolint:noctx // It outlives the call, until stop.
	cmd.Env = environment
	p := &process{}
	p.plugin = plugin.NewClient(&plugin.ClientConfig{
		HandshakeConfig:  handshake,
		Plugins:          plugin.PluginSet{},
		AllowedProtocols: []plugin.Protocol{plugin.ProtocolGRPC},
		Cmd:              cmd,
		SkipHostEnv:      true,
		Logger:           hclog.NewNullLogger(),
		Stderr:           &p.panicked,
	})
	client, err := p.plugin.Client()
	if err != nil {
		p.stop()
		return nil, fmt.Errorf("%s does not start as a provider: %w", path, err)
	}
	p.conn = client.(*plugin.GRPCClient).Conn // no other protocol is allowed
	return p, nil
}

func (p *process) stop() { p.plugin.Kill() }

// call makes a call of the protocol. Its generated types are private to terraform-plugin-go, so the request is given
// in their JSON form.
func (p *process) call(ctx context.Context, method string, request any) (proto.Message, error) {
	found, err := protoregistry.GlobalFiles.FindDescriptorByName(protoreflect.FullName("tfplugin5.Provider." + method))
	if err != nil {
		return nil, err
	}
	signature := found.(protoreflect.MethodDescriptor)
	input, inputErr := protoregistry.GlobalTypes.FindMessageByName(signature.Input().FullName())
	output, outputErr := protoregistry.GlobalTypes.FindMessageByName(signature.Output().FullName())
	text, err := json.Marshal(request)
	if err := errors.Join(inputErr, outputErr, err); err != nil {
		return nil, err
	}
	sent, received := input.New().Interface(), output.New().Interface()
	if err := protojson.Unmarshal(text, sent); err != nil {
		return nil, err
	}
	return received, p.conn.Invoke(ctx, "/tfplugin5.Provider/"+method, sent, received)
}

// decode reads a message into a struct that mirrors its JSON form.
func decode(message proto.Message, into any) error {
	text, err := protojson.MarshalOptions{UseEnumNumbers: true}.Marshal(message)
	if err != nil {
		return err
	}
	return json.Unmarshal(text, into)
}

// panicLine keeps the line of a process's standard error that says why it crashed.
type panicLine struct{ atomic.Pointer[string] }

func (p *panicLine) Write(line []byte) (int, error) {
	if bytes.HasPrefix(line, []byte("panic: ")) {
		p.CompareAndSwap(nil, new(string(line)))
	}
	return len(line), nil
}
