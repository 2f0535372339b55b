package rollout

import (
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

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock"
)

// TestModelOfRandomEdits takes random sets through random edits, failures and outside changes.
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
}

const storyAccounts = 5

func newStory(t *testing.T, random *rand.Rand) *story {
	t.Helper()
	var readings rfsmock.Readings
	if random.IntN(2) == 0 {
		readings = rfsmock.OtherReadings()
		readings.FailedCreationUnlisted = random.IntN(2) == 0
	}
	s := &story{world: newWorld(t, readings), random: random, config: config{instances: layout{}}}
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

// assign gives random values to some of the names.
func (s *story) assign(names []string) string {
	var assignments []string
	for _, name := range some(s, names) {
		assignments = append(assignments, fmt.Sprintf("%s=%d", name, s.random.IntN(2)))
	}
	return strings.Join(assignments, " ")
}

func (s *story) edit() {
	c := &s.config
	if s.oneIn(3) {
		c.version++
	}
	if s.oneIn(3) {
		c.vars = s.assign([]string{"a", "b", "c"})
	}
	names := slices.Sorted(maps.Keys(values(c.vars)))
	for address, overrides := range c.instances {
		c.instances[address] = strings.Join(slices.DeleteFunc(strings.Fields(overrides), func(assignment string) bool {
			return !slices.Contains(names, assignment[:1])
		}), " ")
	}
	var accounts []string
	for n := range storyAccounts {
		accounts = append(accounts, account(n))
		if s.units != nil {
			s.mock.PlaceAccount(account(n), s.units[s.random.IntN(len(s.units))])
		}
	}
	for range s.random.IntN(4) {
		remove, overrides := s.oneIn(4), s.assign(names)
		for _, pair := range (Rectangle{some(s, regions), some(s, accounts)}).Pairs() {
			if c.instances[pair.String()] = overrides; remove {
				delete(c.instances, pair.String())
			}
		}
	}
	c.preferences = rfs.Preferences{ToleranceCount: new(s.random.Int64N(3))}
	if s.oneIn(2) {
		c.preferences.RegionOrder = []string{regions[2], regions[0]}
	} else {
		c.preferences.RegionConcurrency = rfs.ParallelRegions
	}
}

// meddle has a colleague change one instance.
func (s *story) meddle() {
	addresses := slices.Sorted(maps.Keys(s.mock.StackInstances(setName)))
	if len(addresses) == 0 || s.units != nil {
		return
	}
	request := rfs.OperationRequest{Action: rfs.DeleteInstances, Targets: targetOf(addresses[s.random.IntN(len(addresses))])}
	switch names := slices.Sorted(maps.Keys(values(s.config.vars))); s.random.IntN(4) {
	case 0:
		request.Action, request.Targets = rfs.CreateInstances, targetOf(regions[0]+"/"+account(storyAccounts))
	case 1:
		request.Action = rfs.DeploySet
		request.Payload = rfs.Payload{TemplateBody: config{version: -1}.template(), VarsBody: values(s.config.vars).Encode()}
	case 2:
		if len(names) > 0 {
			request.Action, request.Overrides = rfs.UpdateInstances, &rfs.VarOverrides{VarsBody: names[0] + ` = "theirs"`, Inherited: names[1:]}
		}
	}
	s.colleague(request)
	time.Sleep(time.Minute)
}

func (s *story) step() {
	if s.oneIn(4) {
		s.meddle()
	}
	s.edit()
	before, changing := s.mock.StackInstances(setName), s.differing(s.config)
	unchanged := maps.Clone(before)
	for _, address := range changing {
		delete(unchanged, address)
	}
	if s.ledger != nil {
		planned, err := s.plan(s.config)
		if errors.Is(err, ErrNoInstance) && len(before) == 0 {
			err, planned = s.destroy(s.Context()), changing
		}
		s.must(err)
		// RFS takes new variables only with a deployment, even if every instance overrides them.
		if carriers := slices.DeleteFunc(slices.Clone(planned), func(address string) bool { return slices.Contains(changing, address) }); len(carriers) == 1 && len(unchanged) == len(before) {
			delete(unchanged, carriers[0])
			changing = slices.Sorted(slices.Values(append(changing, carriers[0])))
		}
		if !slices.Equal(planned, changing) {
			s.Fatalf("the plan touches %v, and %v differ", planned, changing)
		}
	}

	if s.oneIn(2) {
		s.applyWithFailures(some(s, changing))
	}
	s.must(s.apply(s.Context(), s.config))
	s.wantConverged(s.config)
	after := s.mock.StackInstances(setName)
	for address, instance := range unchanged {
		if now := after[address]; now.StackID != instance.StackID || now.Deployments != instance.Deployments {
			s.Fatalf("%s had not changed, and was touched: %+v, then %+v", address, instance, now)
		}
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
	err := s.apply(s.Context(), s.config)
	incomplete, reported := errors.AsType[*Incomplete](err)
	if reported != (len(failing) > 0) || !reported && err != nil {
		s.Fatalf("%v fail, and the apply says: %v", failing, err)
	}
	if !reported {
		return
	}
	var named []string
	for _, pair := range slices.Concat(incomplete.Skipped, sortedPairs(incomplete.Failed)) {
		named = append(named, pair.String())
	}
	slices.Sort(named)
	planned, err := s.plan(s.config)
	if differing := s.differing(s.config); err != nil || !slices.Equal(planned, differing) || !slices.Equal(named, differing) {
		s.Fatalf("%v differ, the error names %v, and the next plan touches %v (%v)", differing, named, planned, err)
	}
}
