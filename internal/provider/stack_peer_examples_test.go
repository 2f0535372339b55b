package provider_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/acctest"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock/engine/official"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/template"
)

// peerBatchSize is how many examples share the runs of one workspace.
const peerBatchSize = 15

// What can become of an example.
const (
	deployed       = "deployed"
	refusedAtPlan  = "refused at plan"
	warnedAtPlan   = "failed, as the plan had warned"
	failedUnwarned = "failed without a warning"
)

// peerExample is a directory of the official provider's examples.
type peerExample struct {
	name, dir string
	// inputs are values for the required variables that its tfvars leave to the reader.
	inputs           template.Values
	outcome, because string
}

// findPeerExamples leaves out those that need a provider which RFS lacks.
func findPeerExamples(t *testing.T, root string) (examples []*peerExample, leftOut int) {
	t.Helper()
	mustSucceed(t, filepath.WalkDir(root, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Name() != "terraform.tfvars" {
			return err
		}
		e := &peerExample{name: fmt.Sprintf("e%d", len(examples)), dir: filepath.Dir(name)}
		if module, err := template.LoadDir(e.dir); err == nil {
			if slices.ContainsFunc(module.Warnings(), namesOtherProvider) {
				leftOut++
				return nil
			}
			e.inputs = inputsLeftToTheReader(module)
		}
		examples = append(examples, e)
		return nil
	}))
	return examples, leftOut
}

func namesOtherProvider(warning template.Problem) bool {
	rest, isOfProvider := strings.CutPrefix(warning.Message, "RFS has no provider ")
	address, _, _ := strings.Cut(rest, ";")
	return isOfProvider && !slices.Contains([]string{"huaweicloud", "kubernetes"}, path.Base(address))
}

func inputsLeftToTheReader(module *template.Template) template.Values {
	inputs := template.Values{}
	for _, variable := range module.Variables() {
		switch {
		case !variable.Required:
		case strings.Contains(variable.Name, "region"):
			inputs[variable.Name] = cty.StringVal(rfsmock.Region)
		default:
			inputs[variable.Name] = placeholderOf(variable.Type)
		}
	}
	given, _ := module.AutoVariables()
	for _, variable := range given {
		delete(inputs, variable.Name)
	}
	return inputs
}

func placeholderOf(ty cty.Type) cty.Value {
	switch {
	case ty == cty.Number:
		return cty.NumberIntVal(1)
	case ty == cty.Bool:
		return cty.False
	case ty.IsMapType():
		return cty.EmptyObjectVal
	case ty.IsCollectionType():
		return cty.EmptyTupleVal
	}
	return cty.StringVal("placeholder")
}

// peerBatch takes some examples through their life together.
type peerBatch struct {
	*acctest.Workspace

	t        *testing.T
	examples map[string]*peerExample // by name, while they have no outcome
	warnings map[string]string
}

func (b *peerBatch) configure() {
	var config strings.Builder
	for _, name := range slices.Sorted(maps.Keys(b.examples)) {
		e := b.examples[name]
		config.WriteString(stackBlock(name, fmt.Sprintf("template_dir = %q", e.dir), "vars = {\n"+e.inputs.Encode()+"}",
			fmt.Sprintf("vars_body = file(%q)", filepath.Join(e.dir, "terraform.tfvars"))))
	}
	b.Config(config.String())
}

var stackInSummary = regexp.MustCompile(`stack "(e\d+)"`)

// run returns the errors of a command by example, and notes its warnings about templates.
func (b *peerBatch) run(args ...string) map[string]string {
	b.t.Helper()
	b.configure()
	errors := map[string]string{}
	for line := range strings.Lines(b.Run(append(args, "-json", "-parallelism=2")...).Stdout) {
		var message struct {
			Diagnostic struct{ Severity, Summary, Detail string }
		}
		mustSucceed(b.t, json.Unmarshal([]byte(line), &message))
		d := message.Diagnostic
		switch named := stackInSummary.FindStringSubmatch(d.Summary); {
		case d.Severity == "error" && named == nil:
			b.t.Fatalf("%s: %s: %s", args[0], d.Summary, d.Detail)
		case d.Severity == "error":
			errors[named[1]] = cmp.Or(errors[named[1]], d.Detail)
		case named != nil && strings.Contains(d.Summary, "RFS may"):
			b.warnings[named[1]] = d.Detail
		}
	}
	return errors
}

func (b *peerBatch) conclude(name, outcome, because string) {
	b.examples[name].outcome, b.examples[name].because = outcome, strings.Join(strings.Fields(because), " ")
	delete(b.examples, name)
}

// refusalOfRFS matches the failures that come from a rule of RFS, and so could have been foreseen.
var refusalOfRFS = regexp.MustCompile(`RF\.1001|Failed to init workflow|Unsupported (function|block)|Call to unknown ` +
	`function|Invalid reference in variable validation|Invalid validation|Unsupported Terraform Core version`)

func (b *peerBatch) live(m *acctest.Mock) {
	// Errors of validation keep the plan from starting, so it can take more than one.
	for refused := b.run("plan"); len(refused) > 0; refused = b.run("plan") {
		for name, cause := range refused {
			b.expectRefusalByRFS(m, b.examples[name], cause)
			b.conclude(name, refusedAtPlan, cause)
		}
	}
	for name, cause := range b.run("apply", "-auto-approve") {
		switch {
		case b.warnings[name] != "" && refusalOfRFS.MatchString(cause):
			b.conclude(name, warnedAtPlan, b.warnings[name])
		case refusalOfRFS.MatchString(cause):
			b.t.Errorf("the plan of %s did not foresee: %s", b.examples[name].dir, cause)
			fallthrough
		default:
			b.conclude(name, failedUnwarned, cause)
		}
	}
	if len(b.examples) == 0 {
		return
	}
	var targets []string
	for name := range b.examples {
		targets = append(targets, "-target=rfs_stack."+name)
	}
	b.configure()
	b.ExpectNoChanges(targets...)
	b.Destroy(append(targets, "-parallelism=2")...)
	for name := range b.examples {
		b.conclude(name, deployed, "")
	}
}

// expectRefusalByRFS sends what the provider would not. A validation block does not count: porting may have removed it.
func (b *peerBatch) expectRefusalByRFS(m *acctest.Mock, e *peerExample, cause string) {
	module, err := template.LoadDir(e.dir)
	if err != nil || strings.Contains(cause, "is not valid:") {
		return
	}
	values := template.Values{}
	maps.Copy(values, e.inputs)
	given, _ := module.AutoVariables()
	for _, variable := range given {
		values[variable.Name] = variable.Value
	}
	sent := rfsmock.Content{Files: map[string][]byte{}, VarsBody: values.Encode()}
	for name, text := range module.Port(func(name string) cty.Value { return values[name] }).Archive() {
		sent.Files[name] = []byte(text)
	}
	_ = m.Colleague().Deploy(e.name, sent) // It may be refused at once, or fail later.
	if stack, _ := m.Stack(e.name); stack.Status == "DEPLOYMENT_COMPLETE" {
		b.t.Errorf("%s deploys, and was refused: %s", e.dir, cause)
	}
}

func TestOfficialProvidersExamplesRunAsStacks(t *testing.T) {
	t.Parallel()
	binary, root := os.Getenv("PEER"), os.Getenv("PEER_EXAMPLES")
	if binary == "" || root == "" {
		t.Skip("PEER and PEER_EXAMPLES do not name the official provider's binary and examples")
	}
	peer, err := official.Start(t.Context(), binary)
	mustSucceed(t, err)
	examples, leftOut := findPeerExamples(t, root)
	t.Cleanup(func() {
		mustSucceed(t, peer.Close())
		reportPeerExamples(t, root, examples, leftOut)
	})

	batches := (len(examples) + peerBatchSize - 1) / peerBatchSize
	for first := range batches {
		t.Run(fmt.Sprint("batch", first), func(t *testing.T) {
			m := acctest.StartMock(t, func(config *rfsmock.Config) { config.Provider = peer })
			m.CreateBucket("artifacts", rfsmock.Region)
			b := &peerBatch{m.Workspace(factory), t, map[string]*peerExample{}, map[string]string{}}
			b.Use(m.Service, `artifact_bucket = "artifacts"`)
			for i := first; i < len(examples); i += batches {
				b.examples[examples[i].name] = examples[i]
			}
			b.live(m)
		})
	}
}

func reportPeerExamples(t *testing.T, root string, examples []*peerExample, leftOut int) {
	t.Helper()
	counts, tried := map[string]int{}, 0
	for _, e := range examples {
		if e.outcome == "" {
			continue // Its batch was not selected.
		}
		counts[e.outcome]++
		tried++
		if e.outcome != deployed {
			t.Logf("%s %s: %.500s", strings.TrimPrefix(e.dir, root), e.outcome,
				strings.ReplaceAll(e.because, e.dir+"/", ""))
		}
	}
	t.Logf("%d need other providers. Of %d that were tried: %v", leftOut, tried, counts)
	if tried == len(examples) && counts[deployed]*100 < tried*85 {
		t.Error("fewer than 85% deploy")
	}
}
