package rfs_test

import (
	"errors"
	"io"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock"
)

func TestOverridesAreReadInWhicheverFormRFSTakesTheAddress(t *testing.T) {
	t.Parallel()
	for requests, readings := range map[int]rfsmock.Readings{
		1: {}, 2: {InstanceAddressEscapedTwice: true}, 3: {PlainInstanceAddress: true},
	} {
		synctest.Test(t, func(t *testing.T) {
			mock, client := mockAndClient(t, rfsmock.Config{Readings: readings})
			mock.Hold("")
			set, err := client.CreateStackSet(t.Context(), rfs.SetRef{Ref: rfs.Ref{Name: "baseline"}}, rfs.SelfManaged,
				rfs.SetSettings{AdministrationAgency: "admin", ManagedAgency: "member"},
				rfs.Payload{TemplateBody: `variable "a" {}`, VarsBody: "a = 1"})
			_, startErr := client.StartOperation(t.Context(), set, rfs.OperationRequest{
				Action: rfs.CreateInstances, Overrides: &rfs.VarOverrides{VarsBody: "a = 2"},
				Targets: rfs.Targets{Regions: []string{rfsmock.Region}, Accounts: []string{rfsmock.DomainID}},
			})
			synctest.Wait()
			vars, readErr := client.InstanceOverrides(t.Context(), set, rfsmock.Region, rfsmock.DomainID)
			sent := len(mock.Requests("ShowStackInstance"))
			if err := errors.Join(err, startErr, readErr); err != nil || vars.Body != "a = 2" || sent != requests {
				t.Errorf("%s: %+v after %d requests, %v", &readings, vars, sent, err)
			}
		})
	}
}

func TestAGatewayThatSignsAnEscapedSlashOtherwiseSeesOneBadSignature(t *testing.T) {
	t.Parallel()
	var badSignatures atomic.Int32
	client := clientOf(t, inMemory(func(w http.ResponseWriter, req *http.Request) {
		if strings.HasSuffix(req.URL.EscapedPath(), "/cn-north-4%2Faccount") {
			badSignatures.Add(1)
			w.WriteHeader(http.StatusUnauthorized)
		}
		_, _ = io.WriteString(w, `{"stack_set_name": "baseline"}`)
	}))
	var readers sync.WaitGroup
	for range 8 {
		readers.Go(func() {
			if _, err := client.InstanceOverrides(t.Context(), baseline, "cn-north-4", "account"); err != nil {
				t.Error(err)
			}
		})
	}
	readers.Wait()
	if badSignatures.Load() != 1 {
		t.Errorf("%d bad signatures", badSignatures.Load())
	}
}

func TestADenialOnStackSetsIsKnownInBothFamiliesOfCodes(t *testing.T) {
	t.Parallel()
	for code, readings := range map[string]rfsmock.Readings{"RF.10032507": {}, "RF.10012507": {SetsShareCodes: true}} {
		mock, client := mockAndClient(t, rfsmock.Config{Readings: readings})
		mock.AddCredential(rfsmock.Credential{
			AccessKey: rfsmock.AccessKey, SecretKey: rfsmock.SecretKey, Rights: rfsmock.ReadOnly,
		})
		err := client.DeleteStackSet(t.Context(), baseline)
		if !errors.Is(err, rfs.ErrDenied) || !strings.Contains(err.Error(), code) {
			t.Errorf("got %v, want a denial with %s", err, code)
		}
	}
}
