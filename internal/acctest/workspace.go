package acctest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/acctest/peer"
)

// Workspace is a directory in which a test runs the CLI as a user would. It needs no init, unless
// the configuration calls modules: then run "get".
type Workspace struct {
	Dir string
	// Env holds further variables for the CLI, as "NAME=value". The provider does not see them.
	Env []string

	t        *testing.T
	cli      CLI
	provider Factory
	home     string
	peerDir  string // holds the official provider, if the workspace has it
	plans    int
}

// Workspace makes a directory whose provider.tf points at the service.
func (s Service) Workspace(provider Factory) *Workspace {
	s.t.Helper()
	w := &Workspace{Dir: s.t.TempDir(), t: s.t, cli: FindCLI(s.t), provider: provider, home: s.t.TempDir()}
	w.configureCLI()
	w.Use(s)
	if live() {
		s.t.Cleanup(func() { w.Destroy() })
	}
	return w
}

// configureCLI leaves the CLI an empty mirror as its only source, so that it cannot download a provider.
func (w *Workspace) configureCLI() {
	w.t.Helper()
	sources := fmt.Sprintf("filesystem_mirror { path = %q }", w.home)
	if w.peerDir != "" {
		sources = fmt.Sprintf("dev_overrides { %q = %q }\n%s", peer.Source, w.peerDir, sources)
	}
	settings := "provider_installation {\n" + sources + "\n}\n"
	w.must(os.WriteFile(filepath.Join(w.home, ".terraformrc"), []byte(settings), 0o600))
}

// Use rewrites provider.tf, for other credentials or arguments. Each of extra is one more line in the provider block.
func (w *Workspace) Use(service Service, extra ...string) {
	w.t.Helper()
	w.Write("provider.tf", RequiredProviders+service.ProviderBlock(extra...))
}

// Config writes main.tf.
func (w *Workspace) Config(text string) {
	w.t.Helper()
	w.Write("main.tf", text)
}

// Write creates or replaces a file, and the directories on its way.
func (w *Workspace) Write(path, text string) {
	w.t.Helper()
	path = filepath.Join(w.Dir, path)
	w.must(cmp.Or(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)))
}

// Read returns a file, such as terraform.tfstate.
func (w *Workspace) Read(path string) string {
	w.t.Helper()
	data, err := os.ReadFile(filepath.Join(w.Dir, path))
	w.must(err)
	return string(data)
}

// Run runs any command to its end, whatever its outcome.
func (w *Workspace) Run(args ...string) *Result {
	w.t.Helper()
	return w.Start(args...).Wait()
}

// TryApply runs apply without a prompt, whatever its outcome. A saved plan's File can be its last argument.
func (w *Workspace) TryApply(args ...string) *Result {
	w.t.Helper()
	return w.Run(append([]string{"apply", "-auto-approve"}, args...)...)
}

// Apply is TryApply that has to succeed.
func (w *Workspace) Apply(args ...string) *Result {
	w.t.Helper()
	return w.TryApply(args...).Succeeds()
}

// Destroy has to succeed.
func (w *Workspace) Destroy(args ...string) *Result {
	w.t.Helper()
	return w.Apply(append([]string{"-destroy"}, args...)...)
}

// ExpectNoChanges runs a plan that has to be empty.
func (w *Workspace) ExpectNoChanges(args ...string) *Result {
	w.t.Helper()
	return w.Run(append([]string{"plan", "-detailed-exitcode"}, args...)...).Succeeds()
}

// SavedPlan is the outcome of a plan, and the file that it left.
type SavedPlan struct {
	*Result
	File string // within the workspace

	workspace *Workspace
	parsed    *tfjson.Plan
}

// Plan saves a plan. It has to succeed.
func (w *Workspace) Plan(args ...string) *SavedPlan {
	w.t.Helper()
	w.plans++
	file := fmt.Sprintf("%d.tfplan", w.plans)
	result := w.Run(append([]string{"plan", "-out=" + file}, args...)...).Succeeds()
	return &SavedPlan{Result: result, File: file, workspace: w}
}

// JSON is what "show -json" makes of the plan. Its numbers are json.Numbers.
func (p *SavedPlan) JSON() *tfjson.Plan {
	w := p.workspace
	w.t.Helper()
	if p.parsed == nil {
		p.parsed = &tfjson.Plan{}
		p.parsed.UseJSONNumber(true)
		w.decode(w.Run("show", "-json", p.File).Succeeds().Stdout, p.parsed)
	}
	return p.parsed
}

// Change is what the plan does to the resource at an address. It has to be in the plan.
func (p *SavedPlan) Change(address string) *tfjson.Change {
	p.t.Helper()
	for _, resource := range p.JSON().ResourceChanges {
		if resource.Address == address {
			return resource.Change
		}
	}
	p.t.Fatalf("the plan has no %s\n%s", address, p.Output)
	return nil
}

func (w *Workspace) decode(text string, into any) {
	w.t.Helper()
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	w.must(decoder.Decode(into))
}

func (w *Workspace) must(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}
