package main

import (
	"fmt"
	"strings"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/cloud"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/template"
)

// client reaches the mock in memory, for what its controls cannot make.
func (t *trial) client() *rfs.Client {
	settings := cloud.Settings{
		Region:    rfsmock.Region,
		AccessKey: rfsmock.AccessKey,
		SecretKey: rfsmock.SecretKey,
		Endpoints: t.mock.Endpoints(),
	}
	session, err := cloud.NewSession(settings, cloud.WithTransport(t.mock), cloud.WithEnvironment(nil))
	if t.check(err); err != nil {
		return nil
	}
	return rfs.New(session, rfsmock.Region)
}

func entryRef(i int) rfs.Ref { return rfs.Ref{Name: fmt.Sprintf("entry-%d", i)} }

func seedEmptyStacks(t *trial, stacks int) {
	t.each(stacks, func(i int) error { return t.mock.Colleague().CreateStack(stackName(i), rfsmock.Settings{}) })
}

func seedLargeStack(t *trial, resources int) {
	t.inventResources(resources)
	t.deployElsewhere(1)
}

func seedPlans(t *trial, plans int) {
	t.deployElsewhere(1)
	t.each(plans, func(i int) error {
		return t.mock.Colleague().CreatePlan(stackName(0), entryRef(i).Name, firstRelease)
	})
}

func seedLargePlan(t *trial, changes int) {
	t.inventResources(changes)
	seedPlans(t, 1)
}

func seedVariables(t *trial, variables int) {
	var text strings.Builder
	for i := range variables {
		fmt.Fprintf(&text, "variable \"zone_%d\" {\n  type    = string\n  default = \"a\"\n}\n", i)
	}
	t.write("stack/main.tf", text.String())
}

var setContent = rfs.Payload{TemplateBody: firstRelease.Template, VarsBody: firstRelease.VarsBody}

func seedStackSets(t *trial, sets int) {
	client := t.client()
	t.each(sets, func(i int) error {
		settings := rfs.SetSettings{AdministrationAgency: "admin", ManagedAgency: "member"}
		_, err := client.CreateStackSet(t.ctx, rfs.SetRef{Ref: entryRef(i)}, rfs.SelfManaged, settings, setContent)
		return err
	})
}

// seedSetOperations adds one account at a time. It asks without a pause whether the set is idle, as the client would
// wait a quarter of a second for each.
func seedSetOperations(t *trial, operations int) {
	seedStackSets(t, 1)
	client := t.client()
	t.each(operations, func(i int) error {
		account := t.addAccount(i)
		targets := rfs.Targets{Regions: []string{rfsmock.Region}, Accounts: []string{account}}
		request := rfs.OperationRequest{Action: rfs.CreateInstances, Targets: targets}
		set := rfs.SetRef{Ref: entryRef(0)}
		_, err := client.StartOperation(t.ctx, set, request)
		for busy := err == nil; busy; {
			var now *rfs.StackSet
			now, err = client.StackSet(t.ctx, set)
			busy = err == nil && now.Status == rfs.SetBusy
		}
		return err
	})
}

// A drafter makes the version of a library entry with that index.
type drafter func(t *trial, i int) rfs.Draft

func versionNumber(i int) string { return fmt.Sprintf("1.0.%d", i) }

func noDraft(*trial, int) rfs.Draft { return rfs.Draft{} }

func templateDraft(*trial, int) rfs.Draft { return rfs.Draft{Body: stackTemplate} }

func hookDraft(_ *trial, i int) rfs.Draft {
	return rfs.Draft{Number: versionNumber(i), Body: "package policy\n\nhook_result := {\"is_passed\": true}\n"}
}

func moduleDraft(t *trial, i int) rfs.Draft {
	packed, err := template.Archive{"main.tf": stackTemplate}.Zip("module")
	t.check(err)
	return rfs.Draft{Number: versionNumber(i), URI: t.mock.PutObject(bucket, "module.zip", packed)}
}

func providerDraft(_ *trial, i int) rfs.Draft {
	project := rfsmock.ProjectID(rfsmock.DomainID, rfsmock.Region)
	urn := fmt.Sprintf("urn:fss:%s:%s:function:default:provider:v%d", rfsmock.Region, project, i)
	return rfs.Draft{Number: versionNumber(i), Body: urn}
}

// entriesOf seeds a library with many entries.
func entriesOf[D any](library func(*rfs.Client) rfs.Library[D], draft drafter) func(*trial, int) {
	return func(t *trial, entries int) {
		client := t.client()
		t.each(entries, func(i int) error {
			_, err := library(client).Create(t.ctx, rfs.Entry[D]{Ref: entryRef(i)}, draft(t, 0))
			return err
		})
	}
}

// versionsOf seeds a library with one entry of many versions.
func versionsOf[D any](library func(*rfs.Client) rfs.Library[D], draft drafter) func(*trial, int) {
	return func(t *trial, versions int) {
		entriesOf(library, draft)(t, 1)
		client := t.client()
		t.each(versions-1, func(i int) error {
			_, err := library(client).AddVersion(t.ctx, entryRef(0), draft(t, i+1))
			return err
		})
	}
}
