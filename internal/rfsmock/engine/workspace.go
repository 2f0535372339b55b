package engine

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/go-version"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock/engine/config"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock/engine/official"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock/engine/standin"
)

// The engine's own files. Only configuration files are taken from a template, so none can supply the first four.
const (
	stateFile    = "terraform.tfstate"
	planFile     = "run.tfplan"
	manifestFile = ".terraform/modules/modules.json"
	socketFile   = "%d.sock" // short, since the whole path of a socket is limited to about 100 bytes
	versionFile  = "zz_engine_override.tf"
)

// A workspace is the private directory and the stand-in providers of one run.
type workspace struct {
	cli      string
	dir      string
	template *config.Config

	servers     []*standin.Server
	environment []string
	varFlags    []string
}

// prepare leaves the workspace as terraform init would.
func (w *workspace) prepare(ctx context.Context, in Input) error {
	prior, err := parseState(in.State)
	if err != nil {
		return err
	}
	if err := prior.checkPlanner(in.Provider != nil); err != nil {
		return err
	}
	usage := w.template.Usage(config.ReadVariables(in.VarFiles, in.StringVars))
	// The serial grows with every change, so a replacement never gets the id of what it replaces.
	provider, err := standin.New(usage, prior.priors(), in.Rules, fmt.Sprint(in.Seed, "/", prior.Serial))
	if err != nil {
		return err
	}
	files, err := templateFiles(w.template)
	if err != nil {
		return err
	}
	if len(in.State) > 0 {
		if files[stateFile], err = prior.encodeFor(provider); err != nil {
			return err
		}
	}
	if err := w.addVariables(files, in); err != nil {
		return err
	}
	if err := w.write(files); err != nil {
		return err
	}
	reattach, err := w.serveProviders(ctx, provider, in.Provider, prior)
	// With HOME here, the CLI finds none of the user's settings, credentials or plugins.
	// It runs only briefly, and is faster if it collects garbage less often.
	w.environment = []string{reattach, "HOME=" + w.dir, "TMPDIR=" + w.dir, "CHECKPOINT_DISABLE=1", "GOGC=400"}
	return err
}

// serveProviders returns the variable that leads Terraform to the stand-in, and to a bridge if there is a binary.
func (w *workspace) serveProviders(
	ctx context.Context, provider *standin.Provider, binary *official.Provider, prior *state,
) (string, error) {
	server, err := w.serve(ctx, provider)
	if err != nil {
		return "", err
	}
	servers := map[string]*standin.Server{}
	for _, source := range prior.providerSources() {
		servers[source] = server
	}
	for _, required := range w.template.RequiredProviders() {
		servers[required.Source.String()] = server
	}
	if binary != nil {
		bridge, err := standin.NewBridge(provider, binary, prior.types())
		if err != nil {
			return "", err
		}
		if servers[officialSource], err = w.serve(ctx, bridge); err != nil {
			return "", err
		}
	}
	return standin.Environment(servers)
}

func (w *workspace) serve(ctx context.Context, provider tfprotov6.ProviderServer) (*standin.Server, error) {
	server, err := standin.Serve(ctx, provider, filepath.Join(w.dir, fmt.Sprintf(socketFile, len(w.servers))))
	if err == nil {
		w.servers = append(w.servers, server)
	}
	return server, err
}

// templateFiles returns the modules' files, and the manifest that tells Terraform they are installed.
func templateFiles(template *config.Config) (config.Files, error) {
	type record struct{ Key, Source, Dir string }
	var manifest struct{ Modules []record }
	files := config.Files{}
	for _, module := range template.Modules {
		manifest.Modules = append(manifest.Modules, record{module.Key, module.Source, module.Dir})
		for name, text := range module.Files {
			files[path.Join(module.Dir, name)] = text
		}
		// A module that RFS would run has to run on whichever CLI is at hand.
		if runsOnService(module) {
			files[path.Join(module.Dir, versionFile)] = []byte(`terraform { required_version = ">= 0" }`)
		}
	}
	var err error
	files[manifestFile], err = json.Marshal(manifest)
	return files, err
}

// runsOnService reports whether a module constrains Terraform's version, and allows that of RFS.
func runsOnService(module *config.Module) bool {
	var texts []string
	for _, constraint := range module.RequiredVersions() {
		texts = append(texts, constraint.Text)
	}
	required, err := version.NewConstraint(strings.Join(texts, ","))
	return err == nil && required.Check(serviceVersion)
}

func (w *workspace) addVariables(files config.Files, in Input) error {
	add := func(name string, text []byte) {
		files[name] = text
		w.varFlags = append(w.varFlags, "-var-file="+name)
	}
	for i, text := range in.VarFiles {
		add(fmt.Sprintf("vars%d.tfvars", i+1), []byte(text))
	}
	if len(in.StringVars) == 0 {
		return nil
	}
	text, err := json.Marshal(in.StringVars)
	add("vars.tfvars.json", text)
	return err
}

func (w *workspace) write(files config.Files) error {
	root, err := os.OpenRoot(w.dir)
	if err != nil {
		return err
	}
	for name, text := range files {
		err = errors.Join(err, root.MkdirAll(path.Dir(name), 0o700), root.WriteFile(name, text, 0o600))
	}
	return errors.Join(err, root.Close())
}

func (w *workspace) close() error {
	for _, server := range w.servers {
		server.Close()
	}
	return os.RemoveAll(w.dir)
}

// plan takes two runs, as only show gives the values of a plan.
func (w *workspace) plan(ctx context.Context) (*Plan, error) {
	if _, err := w.runLogged(ctx, "plan", "-out="+planFile); err != nil {
		return nil, err
	}
	text, err := w.run(ctx, "show", "-json", planFile)
	if err != nil {
		return nil, err
	}
	return parsePlan(text)
}

// change applies or destroys, and records the events and the state in result even if that fails.
func (w *workspace) change(ctx context.Context, command string, result *Result) error {
	events, failure := w.runLogged(ctx, command, "-auto-approve", "-backup=-")
	state, err := os.ReadFile(filepath.Join(w.dir, stateFile))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	result.Events, result.State = events, state
	return failure
}

// runLogged runs a command that writes the JSON log. If Terraform reports errors, the error is a [*Failure].
func (w *workspace) runLogged(ctx context.Context, args ...string) ([]Event, error) {
	log, err := w.run(ctx, slices.Concat(args, []string{"-json", "-input=false", "-lock=false"}, w.varFlags)...)
	events, diagnostics := parseLog(log)
	if err != nil && ctx.Err() == nil && len(diagnostics) > 0 {
		failedInit := len(events) == 0 && !w.loads(ctx)
		return events, &Failure{Diagnostics: diagnostics, Init: failedInit}
	}
	return events, err
}

// loads reports whether Terraform can read the template at all, which is the first thing that init does.
func (w *workspace) loads(ctx context.Context) bool {
	_, err := w.run(ctx, "providers")
	return err == nil
}

// run starts the CLI itself, where terraform-exec would first start it once more to ask for its version.
func (w *workspace) run(ctx context.Context, args ...string) ([]byte, error) {
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, w.cli, args...)
	cmd.Dir, cmd.Env, cmd.Stderr = w.dir, w.environment, &stderr
	stdout, err := cmd.Output()
	switch {
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case err != nil:
		return stdout, fmt.Errorf("%s %s: %w: %s", filepath.Base(w.cli), args[0], err, bytes.TrimSpace(stderr.Bytes()))
	}
	return stdout, nil
}
