package rollout

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/cloud"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock/engine"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/template"
)

const setName = "baseline"

var (
	regions     = []string{"cn-east-3", "cn-north-4", "cn-south-1"}
	writeCalls  = []string{"CreateStackInstance", "UpdateStackInstances", "DeployStackSet", "DeleteStackInstance"}
	setSettings = rfs.SetSettings{AdministrationAgency: "admin", ManagedAgency: "member"}
)

func account(n int) string { return fmt.Sprintf("%032x", 0xa000+n) }

// noEngine lets every stack succeed without running Terraform: these tests are about which stacks are run.
type noEngine struct{ engine.Runner }

func (noEngine) Apply(context.Context, engine.Input) (*engine.Result, error) {
	return &engine.Result{}, nil
}

// config is what a user has written.
type config struct {
	version int
	// declares has the one-letter names of the template's variables, of which b is sensitive. It defaults to "abc".
	declares    string
	vars        string
	instances   layout
	waves       map[string]int64
	preferences rfs.Preferences
}

func (c config) template() string {
	var text strings.Builder
	fmt.Fprintf(&text, "output \"version\" {\n  value = %d\n}\n", c.version)
	for _, name := range strings.TrimSpace(cmp.Or(c.declares, "abc")) {
		fmt.Fprintf(&text, "variable \"%c\" {\n  default   = \"\"\n  sensitive = %t\n}\n", name, name == 'b')
	}
	return text.String()
}

// runs describes what an instance with these overrides runs, as running does.
func (c config) runs(overrides string) string {
	vars := map[string]string{}
	for name, value := range values(c.vars + " " + overrides) {
		vars[name] = `"` + value.AsString() + `"`
	}
	return running(rfsmock.StackInstance{Template: c.template(), Vars: vars})
}

func running(instance rfsmock.StackInstance) string {
	return fmt.Sprint(instance.Template, instance.Vars)
}

// world is a user with a state file, and a mocked cloud. It lives in a synctest bubble.
type world struct {
	*testing.T
	mock        *rfsmock.Server
	client      *rfs.Client
	permissions rfs.PermissionModel

	ref      rfs.SetRef
	ledger   []byte
	progress func(string)
}

func newWorld(t *testing.T, readings rfsmock.Readings) *world {
	t.Helper()
	mock := rfsmock.New(rfsmock.Config{Readings: readings, Engine: noEngine{}})
	t.Cleanup(mock.Close)
	session, err := cloud.NewSession(cloud.Settings{
		Region: rfsmock.Region, AccessKey: rfsmock.AccessKey, SecretKey: rfsmock.SecretKey, Endpoints: mock.Endpoints(),
		ProjectID: rfsmock.ProjectID(rfsmock.DomainID, rfsmock.Region), DomainID: rfsmock.DomainID,
	}, cloud.WithTransport(mock), cloud.WithEnvironment(nil))
	w := &world{T: t, mock: mock, permissions: rfs.SelfManaged, ref: rfs.SetRef{Ref: rfs.Ref{Name: setName}}}
	w.must(err)
	w.client = rfs.New(session, rfsmock.Region)
	return w
}

func (w *world) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

// with runs one step of Terraform: it reads the state before, and writes it after, whatever the outcome.
func (w *world) with(step func(*Set) error) error {
	set := &Set{Client: w.client, Ref: w.ref, Progress: w.progress}
	if w.ledger != nil {
		w.must(json.Unmarshal(w.ledger, &set.Ledger))
	}
	err := step(set)
	if set.Ledger != nil {
		w.ref = set.Ref
		w.ledger, _ = set.Ledger.MarshalJSON()
	}
	return err
}

func (w *world) request(c config) Request {
	parsed, err := template.Parse("main.tf", []byte(c.template()))
	w.must(err)
	request := Request{Instances: map[Pair]Spec{}, Preferences: c.preferences}
	request.Source = &Source{
		Fingerprint: NewFingerprint(parsed.SHA256(), parsed, values(c.vars)),
		Values:      values(c.vars),
		Pack: func(context.Context) (rfs.Payload, error) {
			return rfs.Payload{TemplateBody: c.template(), VarsBody: values(c.vars).Encode()}, nil
		},
	}
	for address, overrides := range c.instances {
		request.Instances[ParsePair(address)] = Spec{NewOverrides(parsed, values(overrides)), c.waves[address]}
	}
	return request
}

// plan refreshes, and returns the addresses that an apply would touch.
func (w *world) plan(c config) (touched []string, err error) {
	err = w.with(func(set *Set) error {
		w.must(set.Refresh(w.Context()))
		w.must(set.Recognize(w.Context(), w.request(c)))
		operations, err := Plan(set.Ledger.Inventory(), w.request(c).Goal(Fingerprint{}))
		if err == nil {
			err = set.CheckInterim(w.Context(), w.request(c), operations)
		}
		for pair := range Touched(operations) {
			touched = append(touched, pair.String())
		}
		return err
	})
	slices.Sort(touched)
	return touched, err
}

func (w *world) apply(ctx context.Context, c config) error {
	request := w.request(c)
	return w.with(func(set *Set) error {
		if set.Ledger == nil {
			settings := setSettings
			if w.permissions == rfs.ServiceManaged {
				settings = rfs.SetSettings{}
			}
			if err := set.Create(ctx, w.permissions, settings, *request.Source); err != nil {
				return err
			}
		}
		return set.Apply(ctx, request)
	})
}

func (w *world) destroy(ctx context.Context) error {
	err := w.with(func(set *Set) error {
		_, err := set.Destroy(ctx, Request{})
		return err
	})
	if err == nil {
		w.ref.ID, w.ledger = "", nil
	}
	return err
}

// differing lists the addresses at which the mock does not hold what c asks for.
func (w *world) differing(c config) []string {
	var addresses []string
	instances := w.mock.StackInstances(setName)
	for address, instance := range instances {
		overrides, wanted := c.instances[address]
		asWanted := running(instance) == c.runs(overrides) &&
			slices.Equal(instance.Overridden, slices.Sorted(maps.Keys(values(overrides))))
		if !wanted || instance.Status != string(rfs.InstanceComplete) || !asWanted {
			addresses = append(addresses, address)
		}
	}
	for address := range c.instances {
		if _, exists := instances[address]; !exists {
			addresses = append(addresses, address)
		}
	}
	slices.Sort(addresses)
	return addresses
}

func (w *world) wantConverged(c config) {
	w.Helper()
	if differing := w.differing(c); len(differing) > 0 {
		w.Fatalf("%v differ from %+v:\n%+v", differing, c, w.mock.StackInstances(setName))
	}
	if touched, err := w.plan(c); err != nil || len(touched) > 0 {
		w.Fatalf("the next plan touches %v, %v", touched, err)
	}
}

// colleague starts an operation behind the user's back.
func (w *world) colleague(request rfs.OperationRequest) {
	w.Helper()
	_, err := w.client.StartOperation(w.Context(), w.ref, request)
	w.must(err)
}

func targetOf(address string) rfs.Targets {
	pair := ParsePair(address)
	return rfs.Targets{Regions: []string{pair.Region}, Accounts: []string{pair.Account}}
}

// grid lays instances without overrides over the first regions and accounts.
func grid(regionCount, accounts int) layout {
	instances := layout{}
	for _, region := range regions[:regionCount] {
		for n := range accounts {
			instances[region+"/"+account(n)] = ""
		}
	}
	return instances
}
