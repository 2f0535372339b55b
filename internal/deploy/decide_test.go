package deploy

import (
	"context"
	"errors"
	"testing"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
)

func TestDecide(t *testing.T) {
	t.Parallel()
	type edit func(*Facts)
	status := func(status rfs.StackStatus) edit { return func(f *Facts) { f.Status = status } }
	var (
		noTemplate  edit = func(f *Facts) { f.HasTemplate = false }
		unknown     edit = func(f *Facts) { f.InputsKnown = false }
		unreachable edit = func(f *Facts) { f.Reachable = false }
		newContent  edit = func(f *Facts) { f.ContentDiffers = true }
		newSettings edit = func(f *Facts) { f.SettingsDiffer = true }
		retain      edit = func(f *Facts) { f.Retain = true }
		detectDrift edit = func(f *Facts) { f.DetectDrift = true }
	)
	for name, test := range map[string]struct {
		edits []edit
		want  Decision
	}{
		"nothing":                       {nil, Decision{Keep, Unchanged}},
		"settings":                      {[]edit{newSettings}, Decision{Keep, Unchanged}},
		"content":                       {[]edit{newContent}, Decision{Deploy, NewContent}},
		"content, with drift detection": {[]edit{newContent, detectDrift}, Decision{Deploy, NewContent}},
		"drift detection":               {[]edit{detectDrift}, Decision{CheckDrift, Unchanged}},
		"unknown inputs":                {[]edit{unknown}, Decision{Defer, InputsUnknown}},
		"no template":                   {[]edit{noTemplate, status(rfs.DeploymentFailed)}, Decision{Keep, NoTemplate}},
		"busy":                          {[]edit{status(rfs.DeploymentInProgress)}, Decision{Defer, Busy}},
		"busy, without a template":      {[]edit{noTemplate, status(rfs.DeletionInProgress)}, Decision{Defer, Busy}},
		"never deployed":                {[]edit{status(rfs.CreationComplete)}, Decision{Deploy, NeverDeployed}},
		"failed":                        {[]edit{status(rfs.DeploymentFailed), detectDrift}, Decision{Deploy, Failed}},
		"rolled back":                   {[]edit{status(rfs.RollbackComplete)}, Decision{Deploy, Failed}},
		"rollback failed":               {[]edit{status(rfs.RollbackFailed)}, Decision{Deploy, Failed}},
		"half deleted":                  {[]edit{status(rfs.DeletionFailed)}, Decision{Deploy, HalfDeleted}},
		"half deleted, settings":        {[]edit{status(rfs.DeletionFailed), newSettings}, Decision{Keep, HalfDeleted}},
		"half deleted, to be retained":  {[]edit{status(rfs.DeletionFailed), retain}, Decision{Keep, HalfDeleted}},
		"half deleted, content": {
			[]edit{status(rfs.DeletionFailed), retain, newContent}, Decision{Deploy, NewContent},
		},
		"unknown provider":          {[]edit{unreachable}, Decision{Keep, Unchanged}},
		"unknown provider, content": {[]edit{unreachable, newContent}, Decision{Defer, SettingsUnknown}},
		"unknown provider, drift":   {[]edit{unreachable, detectDrift}, Decision{Defer, SettingsUnknown}},
	} {
		facts := Facts{Status: rfs.DeploymentComplete, HasTemplate: true, InputsKnown: true, Reachable: true}
		for _, edit := range test.edits {
			edit(&facts)
		}
		if got := Decide(facts); got != test.want {
			t.Errorf("%s: got %v, want %v", name, got, test.want)
		}
	}
}

func TestWhichLackOfAPreviewFailsAPlan(t *testing.T) {
	t.Parallel()
	newContent, retry, drift := Decision{Deploy, NewContent}, Decision{Deploy, Failed}, Decision{CheckDrift, Unchanged}
	outage := errors.New("the service is down")
	for name, test := range map[string]struct {
		err                    error
		decision               Decision
		refreshed, newAgencies bool
		fails                  bool
	}{
		"new content that RFS cannot plan":   {errPlanFailed, newContent, true, false, true},
		"the same, with other agencies":      {errPlanFailed, newContent, true, true, false},
		"old content that RFS cannot plan":   {errPlanFailed, retry, true, false, false},
		"items that the summary contradicts": {errIncompletePlan, retry, true, false, true},
		"a changed stack":                    {ErrChanged, retry, true, false, true},
		"no right":                           {rfs.ErrForbidden, newContent, true, false, false},
		"no right, in a drift check":         {rfs.ErrForbidden, drift, true, false, true},
		"a timeout":                          {context.DeadlineExceeded, newContent, true, false, false},
		"an outage in a plan":                {outage, newContent, true, false, false},
		"an outage in an apply":              {outage, newContent, false, false, true},
	} {
		if got := failsPlan(test.err, test.decision, test.refreshed, test.newAgencies); got != test.fails {
			t.Errorf("%s: fails = %t", name, got)
		}
	}
}

func TestDecideApproval(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		facts            ApprovalFacts
		applies, refused bool
	}{
		"no approval": {facts: ApprovalFacts{PlanID: "b", LastAppliedID: "a"}},
		"this plan":   {facts: ApprovalFacts{ApprovedID: "b", PlanID: "b"}, applies: true},
		"this plan, deployed": {
			facts: ApprovalFacts{ApprovedID: "b", PlanID: "b", Deployed: true, Outdated: InputsChanged},
		},
		"this plan, outdated": {
			facts: ApprovalFacts{ApprovedID: "b", PlanID: "b", Outdated: InputsChanged}, refused: true,
		},
		"the last one applied": {facts: ApprovalFacts{ApprovedID: "a", PlanID: "b", LastAppliedID: "a"}},
		"another plan": {
			facts: ApprovalFacts{ApprovedID: "c", PlanID: "b", LastAppliedID: "a"}, refused: true,
		},
		"a plan yet to be made": {facts: ApprovalFacts{ApprovedID: "c"}, refused: true},
	} {
		applies, err := DecideApproval(test.facts)
		if applies != test.applies || errors.Is(err, ErrNotApprovable) != test.refused {
			t.Errorf("%s: got %t and %v", name, applies, err)
		}
	}
}
