package reliability_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/zclconf/go-cty/cty"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock"
)

// sentVars lists the vars_body of each deployment or plan that was asked for, with the status of its answer.
func sentVars(w *world) (sent []string) {
	for _, request := range w.Requests("DeployStack", "CreateExecutionPlan", "CreateStackSet", "DeployStackSet") {
		var body struct {
			Vars string `json:"vars_body"`
		}
		w.must(json.Unmarshal(request.Body, &body))
		sent = append(sent, fmt.Sprintf("%d %s", request.Status, body.Vars))
	}
	return sent
}

func (u *user) expectNoChanges(config string) {
	u.world.t.Helper()
	u.world.expectNone("the next plan is not empty", u.pendingChanges(parsed(config)))
}

func TestRefusedCommentsCostOneRequest(t *testing.T) {
	t.Parallel()
	inWorld(t, rfsmock.Config{Readings: rfsmock.Readings{CommentsRefused: true}}, func(w *world) {
		u := w.user()
		config := labelledStack("network", "", `vars_body = "/* a */ label = \"#a\" # why\ncidr = \"10.0.0.0/16\"\n"`)
		u.mustApply(parsed(config))
		u.expectNoChanges(config)
		sent := sentVars(w)
		const accepted = "202   label = \"#a\" \ncidr = \"10.0.0.0/16\"\n"
		if len(sent) != 2 || !strings.HasPrefix(sent[0], "400 #") || sent[1] != accepted {
			t.Errorf("sent %q", sent)
		}
	})
}

func TestAStampIsNeverSentAlone(t *testing.T) {
	t.Parallel()
	inWorld(t, rfsmock.Config{Readings: rfsmock.Readings{BodyWithoutVarsRefused: true}}, func(w *world) {
		u := w.user()
		for _, edition := range []string{"first", "second"} {
			config := block("rfs_stack", "bare", "name = \"bare\"\n"+templateArguments(edition))
			u.mustApply(parsed(config))
			u.expectNoChanges(config)
		}
		if sent := slices.Compact(sentVars(w)); !slices.Equal(sent, []string{"202 "}) {
			t.Errorf("sent %q", sent)
		}
	})
}

// The mock deploys in no time, so all of this would share one second if the provider did not outlast it.
func TestWithoutAStampAColleaguesDeploymentIsStillNoticed(t *testing.T) {
	t.Parallel()
	theirs := rfsmock.Content{Template: labelTemplate, VarsBody: `label = "theirs"`}
	cases := map[string]string{"after a deployment": "", "after a change of settings": `description = "new"`}
	for name, last := range cases {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			inWorld(t, rfsmock.Config{Readings: rfsmock.Readings{CommentsDropped: true}}, func(w *world) {
				u := w.user()
				u.mustApply(parsed(labelledStack("network", `label = "a"`, "")))
				u.mustApply(parsed(labelledStack("network", `label = "a"`, last)))
				edited := labelledStack("network", `label = "b"`, last+"\n"+withoutPreview)
				saved, err := u.Plan(w.t.Context(), parsed(edited))
				w.must(err)
				w.must(w.Colleague().Deploy("network", theirs))
				if err := u.Apply(w.t.Context(), saved); !says(err, "changed by someone else") {
					t.Errorf("the saved plan ended in %v", err)
				}
			})
		})
	}
}

func TestEmptyValuesThatRFSRefuses(t *testing.T) {
	t.Parallel()
	const template = `variable "note" { default = null }
variable "suffix" { default = "" }
variable "zone" { default = "a" }
output "zone" { value = var.zone }
`
	stack := func(vars string) string {
		arguments := fmt.Sprintf("name = \"network\"\ntemplate_body = %q\nvars = { %s }", template, vars)
		return block("rfs_stack", "network", arguments)
	}
	inWorld(t, rfsmock.Config{Readings: rfsmock.Readings{EmptyBodyValuesRefused: true}}, func(w *world) {
		u := w.user()
		for _, vars := range []string{`note = "n", suffix = "s"`, `note = null, suffix = ""`} {
			u.mustApply(parsed(stack(vars)))
			u.expectNoChanges(stack(vars))
		}
		err := u.apply(w.t.Context(), parsed(stack(`note = null, zone = ""`)))
		if !says(err, `which is given for "zone".`) {
			t.Errorf("the refusal does not name the variable: %v", err)
		}
	})
}

func TestALinkThatIsTooLongIsRefusedBeforeAnythingIsMade(t *testing.T) {
	t.Parallel()
	inWorld(t, rfsmock.Config{Readings: rfsmock.Readings{LongSecurityTokens: true}}, func(w *world) {
		w.CreateBucket("artifacts", rfsmock.Region)
		w.AddCredential(rfsmock.Credential{Token: "an-iam-token"})
		w.environment["HW_AUTH_TOKEN"] = "an-iam-token"
		large := block("rfs_stack", "large", "name = \"large\"\n"+templateArguments(strings.Repeat("a", 60_000)))
		u := w.user()
		u.Provider = map[string]cty.Value{"artifact_bucket": cty.StringVal("artifacts")}
		err := u.apply(w.t.Context(), parsed(large))
		if !says(err, "RFS takes 2048") || len(w.Inventory())+len(w.Objects("artifacts")) > 0 {
			t.Errorf("%v, and RFS holds %v", err, w.Inventory())
		}
	})
}

func TestAnAgencyThatIsShownInBothFormsKeepsItsOwn(t *testing.T) {
	t.Parallel()
	inWorld(t, rfsmock.Config{Readings: rfsmock.Readings{BothAgencyFormsShown: true}}, func(w *world) {
		u := w.user()
		for _, agency := range []string{"iam::1:agency:admin", "iam::2:agency:admin", "other"} {
			config := labelledStack("network", `label = "a"`, fmt.Sprintf("agencies = { huaweicloud = %q }", agency))
			u.mustApply(parsed(config))
			u.expectNoChanges(config)
			if held := w.Inventory()["stack/network"].Facts; !strings.Contains(held, agency) {
				t.Errorf("RFS holds %s, want %s", held, agency)
			}
		}
	})
}

//nolint:paralleltest // The provider looks at TF_LOG_PROVIDER to see whether anyone would read the events.
func TestADeploymentOfThirtySecondsTakesAtMost45Requests(t *testing.T) {
	t.Setenv("TF_LOG_PROVIDER_RFS", "")
	for level, wantsEvents := range map[string]bool{"WARN": false, "INFO": true} {
		t.Setenv("TF_LOG_PROVIDER", level)
		config := rfsmock.Config{DeployDuration: 30 * time.Second, Readings: rfsmock.Readings{FewRequestsAllowed: true}}
		inWorld(t, config, func(w *world) {
			w.user().mustApply(parsed(labelledStack("network", `label = "a"`, "")))
			// A refused stamp costs one more, once in a run. Without a stamp, the template is fetched from OBS.
			requests := slices.DeleteFunc(w.Requests(), func(request rfsmock.Request) bool {
				return request.Status == http.StatusBadRequest || request.Operation == "GetObject"
			})
			t.Logf("%d requests at %s", len(requests), level)
			readEvents := len(w.Requests("ListStackEvents")) > 0
			if len(requests) > 45 || readEvents != wantsEvents {
				t.Errorf("%d requests at %s:\n%s", len(requests), level, transcript(requests))
			}
		})
	}
}
