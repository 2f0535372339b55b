package reliability_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"
	"time"
)

// TestRandomHistories plays seeded histories of edits, commands, faults, and what other people do meanwhile.
func TestRandomHistories(t *testing.T) {
	t.Parallel()
	seeds, commands := 8, 10
	if soaking {
		seeds, commands = 200, 25
	}
	seen := newCensus(t, seeds)
	for seed := range seeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			config := briefRuns
			config.Readings = bothReadings[seed%2].Readings
			inWorld(t, config, func(w *world) {
				random := rand.New(rand.NewPCG(uint64(seed), 0))
				h := &history{user: w.user(), random: random, config: firstConfig, seen: seen}
				h.play(commands)
			})
		})
	}
}

// history is one user's story, and what others do to their stacks meanwhile.
type history struct {
	*user
	random *rand.Rand
	config stacksConfig
	seen   *census

	mu    sync.Mutex
	story []string
}

func (h *history) tell(format string, arguments ...any) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.story = append(h.story, time.Now().Format("15:04:05.000 ")+fmt.Sprintf(format, arguments...))
}

func (h *history) chance(oneIn int) bool { return h.random.IntN(oneIn) == 0 }

func pick[T any](h *history, choices ...T) T { return choices[h.random.IntN(len(choices))] }

func (h *history) play(commands int) {
	w := h.world
	defer func() {
		if w.t.Failed() {
			w.t.Logf("%s\n\nThe latest requests:\n%s", strings.Join(h.story, "\n"), transcript(w.Requests()))
		}
	}()
	failingNetworks(h.user)
	h.config.protected = h.chance(2)
	if h.chance(2) {
		h.toggleLink()
	}
	if !h.chance(4) {
		h.converge()
	}
	for i := 1; i <= commands && !w.t.Failed(); i++ {
		h.edit()
		h.commandUnderFaults()
		if !w.t.Failed() && (i == commands || h.chance(3)) {
			h.converge()
		}
	}
	h.countRuns()
}

func (h *history) edit() {
	c := &h.config
	for range 1 + h.random.IntN(2) {
		pick(h,
			func() { c.label = other(c.label, "a", "b") },
			func() { c.label = brokenLabel },
			func() { c.cidr = other(c.cidr, "10.0.0.0/16", "10.1.0.0/16") },
			func() { c.cidr = other(c.cidr, "10.0.0.0/16", "10.1.0.0/16") },
			func() { c.description = other(c.description, "", "ours") },
			func() { c.databasesName = other(c.databasesName, "db", "store") },
			func() { c.stackName = other(c.stackName, "network", "backbone") },
			func() { c.resourceName = other(c.resourceName, "network", "core") },
			func() { c.noPreview = !c.noPreview },
			func() { c.autoRollback = !c.autoRollback },
			func() { c.protected = !c.protected },
			func() { c.service = !c.service },
			func() { c.secretVersion++ },
			h.editDatabases,
			h.editDatabases,
			h.toggleLink,
		)()
	}
	if h.chance(2) {
		h.untaintAll()
	}
}

func (h *history) editDatabases() {
	now := h.config.databases
	h.config.databases = pick(h, other(now, "prod", "staging"), other(now, "prod staging", "staging"))
	h.publishDatabases()
}

func (h *history) toggleLink() {
	h.config.link = other(h.config.link, "", h.publishDatabases())
}

// publishDatabases writes the file behind the link, whether the configuration uses it or not.
func (h *history) publishDatabases() (link string) {
	return h.world.PutPublicObject(varsBucket, varsKey, []byte(h.config.databasesVar()+"\n"))
}
