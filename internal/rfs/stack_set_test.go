package rfs_test

import (
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"testing"
	"testing/synctest"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
)

var baseline = rfs.SetRef{Ref: rfs.Ref{Name: "baseline", ID: "the-id"}, Identity: rfs.AsDelegatedAdmin}

func TestEveryCallOnASetCarriesItsIDAndTheCallersIdentity(t *testing.T) {
	t.Parallel()
	calls := 0
	client := clientOf(t, inMemory(func(w http.ResponseWriter, req *http.Request) {
		calls++
		var sent struct {
			ID       string `json:"stack_set_id"`
			Identity string `json:"call_identity"`
		}
		if req.Method == http.MethodPost || req.Method == http.MethodPatch {
			_ = json.NewDecoder(req.Body).Decode(&sent)
		} else {
			sent.ID, sent.Identity = req.URL.Query().Get("stack_set_id"), req.URL.Query().Get("call_identity")
		}
		if sent.ID != baseline.ID || sent.Identity != string(baseline.Identity) {
			t.Errorf("%s %s was sent with %+v", req.Method, req.URL, sent)
		}
		w.WriteHeader(http.StatusConflict)
		_, _ = io.WriteString(w, `{"error_code": "RF.10013999", "error_msg": "no"}`)
	}))
	ctx := t.Context()
	failure := func(_ any, err error) error { return err }
	errs := []error{
		client.UpdateStackSet(ctx, baseline, rfs.SetSettings{}, rfs.SetSettings{Description: "new"}),
		client.DeleteStackSet(ctx, baseline),
		failure(client.StackSetTemplate(ctx, baseline)),
		failure(rfs.Collect(client.StackInstances(ctx, baseline))),
		failure(rfs.Collect(client.SetOperations(ctx, baseline))),
		failure(client.OperationTargets(ctx, baseline, "operation")),
		failure(client.InstanceOverrides(ctx, baseline, "cn-north-4", "account")),
	}
	for _, action := range []rfs.SetAction{
		rfs.CreateInstances, rfs.UpdateInstances, rfs.DeleteInstances, rfs.DeploySet,
	} {
		errs = append(errs, failure(client.StartOperation(ctx, baseline, rfs.OperationRequest{Action: action})))
	}
	for _, err := range errs {
		if !errors.Is(err, rfs.ErrBusy) {
			t.Errorf("a conflict gave %v", err)
		}
	}
	if calls != len(errs) {
		t.Errorf("%d calls made %d requests", len(errs), calls)
	}
}

func TestOverridesThatCannotBeReadAreNotTakenForNone(t *testing.T) {
	t.Parallel()
	for overrides, want := range map[string]struct {
		body string
		err  error
	}{
		`null`:                          {},
		`{"use_stack_set_vars": ["a"]}`: {},
		`{"vars_body": "a = 1"}`:        {body: "a = 1"},
		`{"vars_uri": "https://a.example/a.tfvars"}`: {err: rfs.ErrOverridesHidden},
		`{"variables": "a = 1"}`:                     {err: rfs.ErrOverridesHidden},
		`"a = 1"`:                                    {err: rfs.ErrOverridesHidden},
	} {
		client := clientOf(t, always(http.StatusOK, `{"stack_set_name": "baseline", "var_overrides": `+overrides+`}`))
		vars, err := client.InstanceOverrides(t.Context(), baseline, "cn-north-4", "account")
		if vars.Body != want.body || !errors.Is(err, want.err) {
			t.Errorf("%s gave %+v, %v", overrides, vars, err)
		}
	}
}

func TestAnEmptyReplySaysNothingOfASet(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		client := clientOf(t, always(http.StatusOK, "{}"))
		_, overridesErr := client.InstanceOverrides(t.Context(), baseline, "cn-north-4", "account")
		_, targetsErr := client.OperationTargets(t.Context(), baseline, "operation")
		if !errors.Is(overridesErr, rfs.ErrTransient) || !errors.Is(targetsErr, rfs.ErrTransient) {
			t.Errorf("got %v and %v", overridesErr, targetsErr)
		}
	})
}
