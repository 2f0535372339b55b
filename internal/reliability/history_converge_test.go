package reliability_test

import (
	"fmt"
	"slices"
	"strings"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/reliability/minitf"
)

// The provider's refusals, each of which says how to go on.
const (
	stoppedByGate       = "which the plan is not known to have shown"
	stoppedByProtection = "protected_resources forbids this"
	stoppedByRollback   = "Set enable_auto_rollback = false"
	stoppedByUnapplied  = "run this command once more"
)

// converge checks that an undisturbed apply makes the stacks what the configuration says and leaves nothing to do.
// It takes another apply only after a refusal, and only to do what that says.
func (h *history) converge() {
	w := h.world
	w.awaitQuiet()
	w.ClearRequests()
	if h.config.label == brokenLabel {
		h.config.label = "a"
	}
	if !strings.Contains(h.config.databases, "prod") {
		h.config.protected = false // A pattern with a key that its resource lacks is an error.
	}
	h.untaintAll()
	imports := h.adoptUntracked()
	err := h.applyUndisturbed(h.config, imports)
	if says(err, stoppedByProtection) {
		h.config.protected = false
		h.liftProtection()
		err = h.applyUndisturbed(h.config, imports)
	}
	if says(err, stoppedByUnapplied) {
		err = h.applyUndisturbed(h.config, imports)
	}
	if says(err, stoppedByRollback) {
		h.config.autoRollback = false
		err = h.applyUndisturbed(h.config, imports)
	}
	if says(err, stoppedByGate) {
		err = h.applyUndisturbed(h.config, imports) // The service's inputs are known by now.
	}
	w.must(err)

	h.expectNothingLost()
	w.expectNone("something exists outside state", h.untracked(nil))
	w.expectNone("the next plan is not empty", h.pendingChanges(parsed(h.config.text())))
	h.expectAsConfigured()
}

func (h *history) applyUndisturbed(config stacksConfig, imports string) error {
	h.tell("apply %+v undisturbed", config)
	c := &command{name: applyCommand}
	if c.plan, c.err = h.Plan(h.world.t.Context(), parsed(config.text()+imports)); c.err == nil {
		c.err = h.applySaved(h.world.t.Context(), c.plan)
	}
	h.tell("it ends in: %v", c.err)
	h.world.expectConsistent(c.err, false)
	h.countCommand(c)
	return c.err
}

// liftProtection takes protected_resources off each stack that is about to be replaced, in an apply of that alone.
func (h *history) liftProtection() {
	whole := h.State
	for address, object := range whole {
		lifted := h.config
		lifted.resourceName, lifted.stackName = strings.TrimPrefix(address, "rfs_stack."), textOf(object.Value, "name")
		stays := lifted == h.config
		if stays || object.Value.GetAttr("protected_resources").IsNull() {
			continue
		}
		lifted.service, lifted.autoRollback = false, false
		h.State = minitf.State{address: object}
		h.world.must(h.applyUndisturbed(lifted, ""))
		whole[address] = h.State[address]
	}
	h.State = whole
}

// adoptUntracked returns import blocks for the configured stacks that are outside state, and has any others deleted.
// They are a second user's or a killed command's, or an error has told of them.
func (h *history) adoptUntracked() (imports string) {
	addresses := h.config.addresses()
	for name, address := range addresses {
		if slices.Contains(h.untracked(nil), "stack/"+name) {
			delete(h.State, address)
			imports += importing(address, name)
		}
	}
	for _, path := range h.untracked(nil) {
		if name := strings.TrimPrefix(path, "stack/"); addresses[name] == "" {
			h.world.must(h.world.Colleague().Delete(name))
		}
	}
	return imports
}

func (h *history) expectAsConfigured() {
	w, config := h.world, h.config
	network, _ := w.Stack(config.stackName)
	settings := network.Settings
	sameSettings := settings.Description == config.description && settings.AutoRollback == config.autoRollback
	if network.Status != "DEPLOYMENT_COMPLETE" || !sameSettings {
		w.t.Errorf("the network is %s, with %+v", network.Status, network.Settings)
	}

	wanted := []string{"huaweicloud_vpc.main"}
	for key := range strings.FieldsSeq(config.databases) {
		wanted = append(wanted, fmt.Sprintf("huaweicloud_rds_instance.%s[%q]", config.databasesName, key))
	}
	var held []string
	for _, resource := range network.Resources {
		held = append(held, resource.String())
	}
	slices.Sort(wanted)
	slices.Sort(held)
	if !slices.Equal(held, wanted) {
		w.t.Errorf("the network holds %q, want %q", held, wanted)
	}

	deployed := w.Inventory()["stack/"+config.stackName].Facts
	if config.secretVersion > 0 && !strings.Contains(deployed, fmt.Sprintf("password:%q", config.password())) {
		w.t.Errorf("the network does not have the password %q: %s", config.password(), deployed)
	}
	if stacks := w.Stacks(); len(stacks) != len(config.addresses()) {
		w.t.Errorf("%d stacks exist, want %v", len(stacks), config.addresses())
	}
	for name := range config.addresses() {
		facts := w.Inventory()["stack/"+name].Facts
		has := func(variable, value string) bool {
			return strings.Contains(facts, fmt.Sprintf("%s:%q", variable, value))
		}
		if !has("cidr", config.cidr) || !has("label", config.label) {
			w.t.Errorf("stack %s does not have the configured label and cidr: %s", name, facts)
		}
	}
}
