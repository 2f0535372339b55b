// Package official runs the binary of the official Huawei Cloud provider for the calls that need no cloud: schemas,
// validation and plans. One process serves all runs. It has fake keys, sees nothing of the user's environment and sits
// behind a fence.
package official

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock/engine/fence"
)

// A Provider is the running binary. It is safe for concurrent use.
type Provider struct {
	Path string

	home    string
	fence   *fence.Fence
	schemas *catalog
	// validated caches the diagnostics of provider blocks by their content. To validate one is slow, since the SDK
	// checks all of its schemas each time.
	validated sync.Map

	// mu lets one call run at a time, so that each has its own settings and a crash fails no other.
	mu      sync.Mutex
	process *process // nil after a crash
	closed  bool
}

// Start runs the binary at path until [Provider.Close].
func Start(ctx context.Context, path string) (*Provider, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	if _, err := exec.LookPath(path); err != nil {
		return nil, err
	}
	home, err := os.MkdirTemp("", "rfs")
	if err != nil {
		return nil, err
	}
	p := &Provider{Path: path, home: home, fence: fence.New()}
	if err := p.loadSchemas(ctx); err != nil {
		return nil, errors.Join(err, p.Close())
	}
	return p, nil
}

func (p *Provider) loadSchemas(ctx context.Context) error {
	all, err := p.call(ctx, nil, "GetSchema", fields{})
	if err != nil {
		return err
	}
	if p.schemas, err = newCatalog(all); err != nil {
		return err
	}
	// A provider that does not take the fake keys would go looking for real ones.
	takesKeys := p.schemas.provider.Type().HasAttribute("access_key")
	if !takesKeys || !p.schemas.hasResourceWithPrefix("huaweicloud_") {
		return fmt.Errorf("%s is not terraform-provider-huaweicloud", p.Path)
	}
	return nil
}

// Close ends the process. It returns an error if the process has tried to make any request.
func (p *Provider) Close() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.process != nil {
		p.process.stop()
	}
	p.process, p.closed = nil, true
	if err := errors.Join(p.fence.Close(), os.RemoveAll(p.home)); err != nil {
		return fmt.Errorf("the official provider: %w", err)
	}
	return nil
}

// call makes one call, with the provider configured by settings unless they are nil.
func (p *Provider) call(ctx context.Context, settings Settings, method string, request fields) (proto.Message, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if err := p.ensureRunning(); err != nil {
		return nil, err
	}
	var response proto.Message
	err := p.configure(ctx, settings)
	if err == nil {
		response, err = p.process.call(ctx, method, request)
	}
	if status.Code(err) != codes.Unavailable {
		return response, err
	}
	crashed := p.process
	crashed.stop()
	p.process = nil
	if line := crashed.panicked.Load(); line != nil {
		err = errors.New(*line)
	}
	return nil, fmt.Errorf("the official provider crashed: %w", err)
}

func (p *Provider) ensureRunning() (err error) {
	if p.closed {
		return errors.New("the official provider has been stopped")
	}
	if p.process == nil || p.process.plugin.Exited() {
		quiet := []string{"TF_LOG_SDK=off", "TF_LOG_SDK_PROTO=off", "TF_LOG_SDK_HELPER_SCHEMA=off"}
		environment := append(p.fence.Environment(), "HOME="+p.home, "TMPDIR="+p.home)
		p.process, err = startProcess(p.Path, append(environment, quiet...))
	}
	return err
}

func (p *Provider) configure(ctx context.Context, settings Settings) error {
	if settings == nil || bytes.Equal(settings, p.process.settings) {
		return nil
	}
	p.process.settings = nil
	response, err := p.process.call(ctx, "Configure", fields{"terraform_version": "1.5.2", "config": value{settings}})
	if err != nil {
		return err
	}
	var answer reply
	if err := decode(response, &answer); err != nil {
		return err
	}
	if errs := answer.errors(); len(errs) > 0 {
		return fmt.Errorf("configuring the official provider: %s: %s", errs[0].Summary, errs[0].Detail)
	}
	p.process.settings = settings
	return nil
}
