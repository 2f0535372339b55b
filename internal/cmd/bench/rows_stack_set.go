package main

import (
	"fmt"
	"strconv"
	"strings"
)

var (
	setRegions = []string{
		"af-south-1", "ap-southeast-1", "ap-southeast-2", "ap-southeast-3", "cn-east-3",
		"cn-north-4", "cn-south-1", "la-north-2", "me-east-1", "sa-brazil-1",
	}
	setOperations = calls("operations", "CreateStackInstance", "UpdateStackInstances", "DeleteStackInstance",
		"DeployStackSet")
)

func (t *trial) addAccount(i int) (domainID string) {
	domainID = fmt.Sprintf("%032x", i+1)
	t.mock.AddAccount(domainID, "account-"+strconv.Itoa(i))
	return domainID
}

// declareSet writes a stack set with one target, of that many accounts in each of setRegions.
func (t *trial) declareSet(accounts int) {
	ids := make([]string, accounts)
	for i := range ids {
		ids[i] = t.addAccount(i)
	}
	target := fmt.Sprintf(`{ regions = ["%s"], domain_ids = ["%s"] }`,
		strings.Join(setRegions, `", "`), strings.Join(ids, `", "`))
	t.writeSet("targets = { all = " + target + " }")
}

// declareOverrides writes a stack set with that many targets of one instance, each with overrides of its own.
func (t *trial) declareOverrides(targets, edition int) {
	var places, overrides strings.Builder
	for i := range targets {
		fmt.Fprintf(&places, "t%d = { regions = [%q], domain_ids = [%q] }\n", i, setRegions[0], t.addAccount(i))
		fmt.Fprintf(&overrides, "t%d = { release = %d }\n", i, edition*1000+i)
	}
	t.writeSet(fmt.Sprintf("targets = {\n%s}\ntarget_vars = {\n%s}", &places, &overrides))
}

func (t *trial) writeSet(targets string) {
	t.write("stack/main.tf", stackTemplate)
	t.write("main.tf", `resource "rfs_stack_set" "baseline" {
  name                  = "baseline"
  administration_agency = "admin"
  managed_agency        = "member"
  template_body         = file("stack/main.tf")
  vars                  = { release = 1 }
  `+targets+`
}
`)
}

// rollOutOverrides takes one operation for each target, so what is read after each must not grow with the set.
func rollOutOverrides(b *bench) ([]line, error) {
	type rollouts struct{ create, update sample }
	size := scaled(b, 250)
	small, large, err := grow(b, size, func(t *trial, targets int) (r rollouts) {
		t.inventResources(1)
		t.declareOverrides(targets, 1)
		r.create = t.once("apply", "-auto-approve")
		t.declareOverrides(targets, 2)
		r.update = t.once("apply", "-auto-approve")
		return r
	})
	work := english.Sprintf("a stack set of %d and %d targets, each with its own overrides", tenth(size), size)
	return []line{
		pair{growth, "Create " + work, small.create, large.create}.line(received, linear),
		pair{growth, "Update " + work, small.update, large.update}.line(received, linear),
	}, err
}

func rollOutStackSet(b *bench) ([]line, error) {
	type rollout struct{ create, plan, read, extend sample }
	size := scaled(b, 10_000)
	small, large, err := grow(b, size, func(t *trial, instances int) (r rollout) {
		accounts := instances / len(setRegions)
		t.declareSet(accounts)
		r.create = t.once("apply", "-auto-approve")
		r.plan = t.planWithoutChanges()
		t.declareSet(accounts + 1)
		r.extend = t.once("apply", "-auto-approve")
		t.write("terraform.tfstate", "")
		r.read = t.readList("stack_set", `name = "baseline"`, "instances", instances)
		return r
	})
	set := english.Sprintf("a stack set of %d accounts in %d regions", tenth(size)/len(setRegions), len(setRegions))
	plan := "Plan without changes, " + set
	lines := []line{
		single("Create "+set, small.create, setOperations, atMost(1)),
		single("Add an account to it", small.extend, setOperations, atMost(1)),
		single(plan, small.plan, wallTime, atMost(1)),
		single(plan, small.plan, requests, atMost(10)),
	}
	lines = append(lines,
		growthLines("Plan without changes, a stack set of %s instances", size, small.plan, large.plan)...)
	return append(lines, growthLines("`data.rfs_stack_set`, %s instances", size, small.read, large.read)...), err
}
