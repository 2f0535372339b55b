package provider_test

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/acctest"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock"
)

const (
	examplesDir = "../../examples"

	importCommand    = "import.sh"
	importByID       = "import-by-string-id.tf"
	importByIdentity = "import-by-identity.tf"
)

// An exampleCheck runs the examples in the directories that match dirs.
type exampleCheck struct {
	dirs string
	// files are the patterns of what run uses at the top of a directory. Whatever those files name is used with them.
	files []string
	// together gives run all the directories at once, which saves starts of the CLI.
	together bool
	run      func(*testing.T, ...example)
}

var exampleChecks = []exampleCheck{
	{dirs: "provider", files: []string{"provider.tf"}, run: validateRootExample},
	{
		dirs:  "resources/*",
		files: []string{"resource*.tf", importCommand, importByID, importByIdentity},
		run:   applyAndImportExample,
	},
	{dirs: "data-sources/*", files: []string{"data-source*.tf"}, together: true, run: validateExamples},
	{dirs: "actions/*", files: []string{"action*.tf"}, together: true, run: validateActionExamples},
	{dirs: "functions/*", files: []string{"function*.tf"}, together: true, run: validateFunctionExamples},
	{dirs: "list-resources/*", files: []string{"list-resource*.tfquery.hcl"}, together: true, run: queryExamples},
	{dirs: "bringing-a-module", files: []string{"*.tf", "*.tftest.hcl", "network/*.tf"}, run: testBroughtModule},
	{dirs: "export", files: []string{"*.tf", "write.sh"}, run: exportConsoleStacks},
	{dirs: "getting-started", files: []string{"*.tf", "*.tftest.hcl"}, run: testGettingStarted},
	// The tests of cmd/rfsmock take these two through their scenarios.
	{dirs: "organization-baseline", files: []string{"*.tf", "scenario.hcl", "member/*.tf"}, run: validateRootExample},
	{dirs: "rehearsal", files: []string{"*.tf", "scenarios/*.hcl"}, run: validateRootExample},
	{dirs: "pull-requests", files: []string{"policy.rego", "summary/*.go"}, run: reviewPullRequests},
	{dirs: "secrets", files: []string{"*.tf"}, run: applySecretsExample},
	{dirs: "stacks-of-stacks", files: []string{"*.tf", "busy-season.tfvars"}, run: applyStacksOfStacks},
}

func TestExamplesWork(t *testing.T) {
	t.Parallel()
	for _, check := range exampleChecks {
		batches := map[string][]example{}
		for _, e := range check.examples(t) {
			name := e.dir
			if check.together {
				name = path.Dir(e.dir)
			}
			batches[name] = append(batches[name], e)
		}
		for name, batch := range batches {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				check.run(t, batch...)
			})
		}
	}
}

func TestExamplesAreAllChecked(t *testing.T) {
	t.Parallel()
	unchecked := readExample(t, ".").files
	for _, check := range exampleChecks {
		for _, e := range check.examples(t) {
			for _, name := range e.reachedFrom(check.files) {
				delete(unchecked, path.Join(e.dir, name))
			}
		}
	}
	for name := range unchecked {
		if path.Base(name) != "README.md" {
			t.Errorf("no check uses examples/%s", name)
		}
	}
}

func validateRootExample(t *testing.T, examples ...example) {
	t.Helper()
	examples[0].workspace(t).Run("validate").Succeeds()
}

var importBlock = regexp.MustCompile(`(?s)to += (\S+).*id += "(.*?)"`)

// applyAndImportExample creates the example's objects, forgets them, and imports one in each way that its page shows.
func applyAndImportExample(t *testing.T, examples ...example) {
	t.Helper()
	e := examples[0]
	target := importBlock.FindStringSubmatch(e.files[importByID])
	if target == nil || !strings.HasPrefix(target[1], path.Base(e.dir)+".") {
		t.Fatalf("%s does not import an %s", importByID, path.Base(e.dir))
	}
	command := fmt.Sprintf("\nterraform import %s %s\n", target[1], target[2])
	if !strings.Contains("\n"+e.files[importCommand], command) {
		t.Errorf("%s lacks the command:%s", importCommand, command)
	}

	w := e.workspace(t)
	forms := []string{importByID}
	if acctest.FindCLI(t).Has(acctest.Identity) {
		forms = append(forms, importByIdentity)
	}
	w.Apply()
	w.Write("terraform.tfstate", "")
	for _, form := range forms {
		w.Write("import.tf", e.files[form])
		w.Run("plan", "-target="+target[1]).Succeeds().Says("Plan: 1 to import")
	}
}

// validateExamples makes a module of each example, since their names may clash.
func validateExamples(t *testing.T, examples ...example) {
	t.Helper()
	w := acctest.StartMock(t).Workspace(factory)
	var calls strings.Builder
	for _, e := range examples {
		e.copyTo(w, e.dir)
		w.Write(path.Join(e.dir, "providers.tf"), acctest.RequiredProviders)
		fmt.Fprintf(&calls, "module %q { source = %q }\n", path.Base(e.dir), "./"+e.dir)
	}
	w.Config(calls.String())
	w.Run("get").Succeeds()
	w.Run("validate").Succeeds()
}

func validateActionExamples(t *testing.T, examples ...example) {
	t.Helper()
	acctest.Require(t, acctest.Actions)
	validateExamples(t, examples...)
}

func validateFunctionExamples(t *testing.T, examples ...example) {
	t.Helper()
	acctest.Require(t, acctest.ProviderFunctions)
	validateExamples(t, examples...)
}

func queryExamples(t *testing.T, examples ...example) {
	t.Helper()
	acctest.Require(t, acctest.ListResources)
	w := acctest.StartMock(t).Workspace(factory)
	for _, e := range examples {
		for name, text := range e.files {
			w.Write(path.Base(e.dir)+"-"+name, text)
		}
	}
	w.Run("query").Succeeds()
}

func testGettingStarted(t *testing.T, examples ...example) {
	t.Helper()
	acctest.Require(t, acctest.TestCommand)
	examples[0].workspace(t).Run("test").Succeeds().Says("2 passed, 0 failed")
}

// testBroughtModule takes the steps of the example's README. Git may reach nothing but local files.
func testBroughtModule(t *testing.T, examples ...example) {
	t.Helper()
	acctest.Require(t, acctest.TestCommand)
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("terraform get needs git")
	}
	w := examples[0].workspace(t)
	repository := filepath.Join(w.Dir, "network")
	w.Env = append(w.Env, "GIT_ALLOW_PROTOCOL=file", "GIT_CONFIG_COUNT=1",
		"GIT_CONFIG_KEY_0=url."+repository+".insteadOf", "GIT_CONFIG_VALUE_0=https://example.com/network.git")
	commands := []string{"init", "add .", "-c user.name=test -c user.email=test commit -m first", "tag v1.0.0"}
	for _, command := range commands {
		git := exec.CommandContext(t.Context(), "git", strings.Fields(command)...)
		git.Dir, git.Env = repository, []string{"HOME=" + t.TempDir()}
		mustSucceed(t, git.Run())
	}
	w.Run("plan").Fails(`module "network" is remote, and has not been downloaded`)
	w.Run("-chdir=web", "get").Succeeds()
	for range 2 { // The second run would find the names taken if the teardown had failed.
		w.Run("test").Succeeds().Says("2 passed, 0 failed").DoesNotSay("RFS may not run")
	}
}

func applySecretsExample(t *testing.T, examples ...example) {
	t.Helper()
	const password = "correct-horse-battery"
	w := examples[0].workspace(t)
	w.Apply("-var=password=" + password).DoesNotSay(password)
	if strings.Contains(w.Read("terraform.tfstate"), password) {
		t.Error("the password is in state")
	}
}

func applyStacksOfStacks(t *testing.T, examples ...example) {
	t.Helper()
	w := examples[0].workspace(t)
	w.Run("get").Succeeds()
	w.Apply().Says("4 added")
	w.Run("plan", "-var-file=busy-season.tfvars").Succeeds().
		Says("0 to add, 2 to change", `Inside stack "shop-storefront"`, "+ huaweicloud_compute_instance.server[2]")
}

// An example is a directory under examples/, with the text of its files by their paths.
type example struct {
	dir   string
	files map[string]string
}

func (c exampleCheck) examples(t *testing.T) (examples []example) {
	t.Helper()
	dirs, _ := fs.Glob(os.DirFS(examplesDir), c.dirs)
	if len(dirs) == 0 {
		t.Fatalf("there is no examples/%s", c.dirs)
	}
	for _, dir := range dirs {
		examples = append(examples, readExample(t, dir))
	}
	return examples
}

var leftBehind = regexp.MustCompile(`\.terraform|\.tfstate|mock-state/|mock\.env$|^rehearsal/scenario\.hcl$`)

// readExample leaves out what running an example in place leaves behind, as .gitignore does.
func readExample(t *testing.T, dir string) example {
	t.Helper()
	e, tree := example{dir, map[string]string{}}, os.DirFS(filepath.Join(examplesDir, dir))
	err := fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || leftBehind.MatchString(name) {
			return err
		}
		text, err := fs.ReadFile(tree, name)
		e.files[name] = string(text)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return e
}

var relativePath = regexp.MustCompile(`"(?:\$\{path\.module\}|\.)/([^"]+)"`)

// reachedFrom lists the files that match the patterns, and those that they name by a relative path, and so on.
func (e example) reachedFrom(patterns []string) (reached []string) {
	left := maps.Clone(e.files)
	for patterns = slices.Clone(patterns); len(patterns) > 0; patterns = patterns[1:] {
		for name, text := range left {
			if matches, _ := path.Match(patterns[0], name); !matches {
				continue
			}
			delete(left, name)
			reached = append(reached, name)
			for _, named := range relativePath.FindAllStringSubmatch(text, -1) {
				target := path.Join(path.Dir(name), named[1])
				patterns = append(patterns, target, target+"/*.tf")
			}
		}
	}
	return reached
}

// copyTo makes paths absolute, because the provider runs in the test's directory and not in the CLI's.
func (e example) copyTo(w *acctest.Workspace, dir string) {
	for name, text := range e.files {
		if name != importByID && name != importByIdentity {
			w.Write(path.Join(dir, name), strings.ReplaceAll(text, "${path.module}", "${abspath(path.module)}"))
		}
	}
}

// workspace holds a copy of the example, pointed at a mock of its own. It skips the test if the CLI is too old for it.
func (e example) workspace(t *testing.T) *acctest.Workspace {
	t.Helper()
	text := strings.Join(slices.Collect(maps.Values(e.files)), "")
	if strings.Contains(text, "vars_wo_version") {
		acctest.Require(t, acctest.WriteOnlyArguments)
	}
	// An example is someone's first run, so it must suit RFS whichever of these is true.
	m := acctest.StartMock(t, func(config *rfsmock.Config) {
		config.Readings.ProviderBlockRequired, config.Readings.SingleLineBlocksRefused = true, true
	})
	m.CreateBucket("artifacts", rfsmock.Region)
	w := m.Workspace(factory)

	// What the example does not declare itself, as one on a reference page does not.
	var missing string
	if !strings.Contains(text, `"huaweicloud-rfs/rfs"`) {
		missing += acctest.RequiredProviders
	}
	if !strings.Contains(text, `provider "rfs"`) {
		missing += `provider "rfs" {}`
	}
	w.Write("provider.tf", missing)
	w.Write("mock_override.tf", m.ProviderBlock(`artifact_bucket = "artifacts"`))
	e.copyTo(w, ".")
	return w
}
