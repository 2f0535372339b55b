package rollout

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/zclconf/go-cty/cty"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/content"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/template"
)

// TestModelOfRandomEdits takes random sets through random edits, failures, interruptions and outside
// changes. Its watch checks what each instance runs after every operation.
func TestModelOfRandomEdits(t *testing.T) {
	t.Parallel()
	seeds := uint64(80)
	if os.Getenv("RFS_SOAK") != "" {
		seeds = 2000
	}
	for seed := range seeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			synctest.Test(t, func(t *testing.T) {
				s := newStory(t, rand.New(rand.NewPCG(seed, 0)))
				for range 6 {
					s.step()
				}
				s.must(s.with(func(set *Set) error { return set.Refresh(t.Context()) }))
				s.must(s.destroy(t.Context()))
				for _, request := range s.mock.Requests() {
					// The address of an instance has two spellings, of which one is refused.
					if request.Status >= http.StatusBadRequest && request.Operation != "ShowStackInstance" {
						t.Errorf("%s was refused with %d: %s", request.Operation, request.Status, request.Body)
					}
				}
			})
		})
	}
}

type story struct {
	*world
	random *rand.Rand
	config config
	units  []string
	// tried is the last configuration that an apply was started with, and converged says that it was reached.
	tried     config
	converged bool
	watch     *watch
}

const storyAccounts = 5

func newStory(t *testing.T, random *rand.Rand) *story {
	t.Helper()
	var readings rfsmock.Readings
	if random.IntN(2) == 0 {
		readings = rfsmock.OtherReadings()
		readings.FailedCreationUnlisted = random.IntN(2) == 0
	}
	s := &story{world: newWorld(t, readings), random: random, config: config{declares: " ", instances: layout{}}}
	s.beforeEachOperation(func() { s.watch.beforeOperation() })
	if s.oneIn(3) {
		s.permissions = rfs.ServiceManaged
		outer := s.mock.AddUnit(rfsmock.RootID, "outer")
		s.units = []string{outer, s.mock.AddUnit(outer, "inner"), s.mock.AddUnit(rfsmock.RootID, "other")}
	}
	return s
}

func (s *story) oneIn(n int) bool { return s.random.IntN(n) == 0 }

func some[T any](s *story, items []T) []T {
	return slices.DeleteFunc(slices.Clone(items), func(T) bool { return s.oneIn(2) })
}

// meddle has a colleague change one instance.
func (s *story) meddle() {
	addresses := slices.Sorted(maps.Keys(s.mock.StackInstances(setName)))
	if len(addresses) == 0 || s.units != nil {
		return
	}
	address := addresses[s.random.IntN(len(addresses))]
	request := rfs.OperationRequest{Action: rfs.DeleteInstances, Targets: targetOf(address)}
	switch held := s.heldVars(); s.random.IntN(4) {
	case 0:
		request.Action, request.Targets = rfs.CreateInstances, targetOf(regions[0]+"/"+account(storyAccounts))
	case 1:
		request.Action = rfs.DeploySet
		theirs := config{version: -1, declares: "abcd"}
		request.Payload = rfs.Payload{TemplateBody: theirs.template(), VarsBody: held.Encode()}
	case 2:
		// A sensitive override of theirs is refused, not undone.
		if names := slices.Sorted(maps.Keys(held)); len(names) > 0 && names[0] != "b" {
			request.Action = rfs.UpdateInstances
			request.Overrides = &rfs.VarOverrides{VarsBody: names[0] + ` = "theirs"`, Inherited: names[1:]}
		}
	}
	s.converged = false
	s.colleague(request)
	time.Sleep(time.Minute)
}

func (s *story) heldVars() template.Values {
	set, err := s.client.StackSet(s.Context(), s.ref)
	s.must(err)
	held, err := content.ParseHeld(set.Vars)
	s.must(err)
	return held
}

func (s *story) step() {
	if s.converged && s.oneIn(5) {
		s.meddle()
	}
	s.edit()
	s.prepare()
	switch s.random.IntN(3) {
	case 0:
		s.applyUntilInterrupted()
		if s.oneIn(4) {
			s.prepare()
			s.converge(s.config)
		}
	case 1:
		s.applyWithFailures(some(s, s.differing(s.config)))
		if s.oneIn(2) {
			s.prepare()
			s.converge(s.config)
		}
	default:
		s.converge(s.config)
	}
}

// prepare plans the configuration. If that is refused, it makes the first of the two applies that the error gives.
func (s *story) prepare() {
	if s.ledger == nil {
		return
	}
	_, err := s.plan(s.config)
	if errors.Is(err, ErrNoInstance) && len(s.mock.StackInstances(setName)) == 0 {
		s.must(s.destroy(s.Context()))
		return
	}
	unsafe, refused := errors.AsType[*UnsafeError](err)
	if !refused {
		s.must(err)
		return
	}
	if s.converged && len(s.config.waves) == 0 && unsafe.Added == nil {
		s.Fatalf("a set in good order and without waves was refused: %v", err)
	}
	first := s.firstApply(unsafe)
	if _, err := s.plan(first); err != nil {
		s.Fatalf("%v\n\nThat first apply fails: %v", unsafe, err)
	}
	s.converge(first)
	// The rest may empty the set, or meet a second obstacle in the set's last variable.
	emptiesSet := len(s.config.instances) == 0
	dropsLastVariable := unsafe.Added != nil && s.config.vars == ""
	if emptiesSet || dropsLastVariable {
		s.prepare()
	}
	if s.ledger != nil {
		_, err = s.plan(s.config)
		s.must(err)
	}
}

// firstApply follows the advice of an error.
func (s *story) firstApply(unsafe *UnsafeError) config {
	if len(unsafe.Variables) == 0 {
		first := s.tried.clone()
		if unsafe.Added != nil {
			first.instances[unsafe.Added.String()] = ""
			delete(first.waves, unsafe.Added.String())
		}
		return first
	}
	first := s.config.clone()
	for _, name := range unsafe.Variables {
		first.declare(name)
		if values(first.vars)[name] == cty.NilVal {
			first.vars = assigned(first.vars, name, "kept")
		}
		if at := unsafe.Instance; at != nil {
			vars, err := s.client.InstanceOverrides(s.Context(), s.ref, at.Region, at.Account)
			s.must(err)
			present, err := content.ParseHeld(vars)
			s.must(err)
			if value, overridden := present[name]; overridden {
				first.instances[at.String()] = assigned(first.instances[at.String()], name, value.AsString())
			}
		}
	}
	return first
}

// watched applies a configuration under a watch, and waits for the operation that it may leave running.
func (s *story) watched(c config, arrange func(*watch)) error {
	ctx, cancel := context.WithCancel(s.Context())
	defer cancel()
	s.watch, s.tried, s.converged = newWatch(s.world, c, cancel), c.clone(), false
	defer func() { s.watch = nil }()
	arrange(s.watch)
	err := s.apply(ctx, c)
	time.Sleep(time.Minute)
	s.watch.check()
	return err
}

func (s *story) converge(c config) {
	before, changing := s.mock.StackInstances(setName), s.differing(c)
	planned := changing
	if s.ledger != nil {
		var err error
		planned, err = s.plan(c)
		s.must(err)
	}
	// RFS takes new variables only with a deployment, so one instance that is as wanted may have to carry them.
	if len(planned) > len(changing)+1 && s.converged {
		s.Fatalf("the plan touches %v, and %v differ", planned, changing)
	}
	s.must(s.watched(c, func(*watch) {}))
	s.wantConverged(c)
	s.converged = true
	after := s.mock.StackInstances(setName)
	for address, instance := range before {
		now := after[address]
		touched := now.StackID != instance.StackID || now.Deployments != instance.Deployments
		if touched && !slices.Contains(planned, address) {
			s.Fatalf("%s was in no plan, and was touched: %+v, then %+v", address, instance, now)
		}
	}
}

// applyUntilInterrupted stops after a random operation, by Ctrl-C or by a kill that loses what the apply has recorded.
func (s *story) applyUntilInterrupted() {
	recorded := s.ledger
	err := s.watched(s.config, func(w *watch) { w.operationsLeft = 1 + s.random.IntN(6) })
	if err != nil && !errors.Is(err, context.Canceled) {
		s.Fatal(err)
	}
	hasSecret := strings.Contains(s.config.declares, "b") // which would be foreign after a kill
	if recorded != nil && !hasSecret && s.oneIn(4) {
		s.ledger = recorded
	}
}

func (s *story) applyWithFailures(failing []string) {
	fail := func(cause string) {
		for _, address := range failing {
			s.mock.FailInstance(ParsePair(address).Region, ParsePair(address).Account, cause)
		}
	}
	fail("no agency")
	defer fail("")
	err := s.watched(s.config, func(w *watch) { w.failing = failing })
	incomplete, reported := errors.AsType[*Incomplete](err)
	otherError := err != nil && !reported
	if reported != (len(failing) > 0) || otherError {
		s.Fatalf("%v fail, and the apply says: %v", failing, err)
	}
	if !reported {
		return
	}
	named := slices.Concat(incomplete.Skipped, sortedPairs(incomplete.Failed))
	for _, wave := range incomplete.Spared {
		named = append(named, wave.Pairs...)
	}
	for _, address := range s.differing(s.config) {
		if !slices.Contains(named, ParsePair(address)) {
			s.Fatalf("%s differs, and the error does not name it: %v", address, err)
		}
	}
}
