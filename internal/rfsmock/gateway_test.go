package rfsmock_test

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/uuid"
	"github.com/huaweicloud/huaweicloud-sdk-go-v3/core/auth/basic"
	"github.com/huaweicloud/huaweicloud-sdk-go-v3/core/config"
	"github.com/huaweicloud/huaweicloud-sdk-go-v3/core/impl"
	"github.com/huaweicloud/huaweicloud-sdk-go-v3/services/rfs/v1/model"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock"
)

func TestGatewayChecksWhoIsCalling(t *testing.T) {
	t.Parallel()
	c := newCaller(t, rfsmock.Config{})
	wrongSecret := rfsmock.Credential{AccessKey: rfsmock.AccessKey, SecretKey: "wrong"}
	c.as(wrongSecret, ownProject).list().refused("401 APIGW.0301")
	c.as(ownKeys, "Not-Hex").list().refused("400 RF.10011057")
	stranger := c.mock.AddCredential(rfsmock.Credential{DomainID: strings.Repeat("b", 32)})
	c.as(stranger, ownProject).list().refused("401 RF.10012001")
	_, err := c.ListStacks(&model.ListStacksRequest{ClientRequestId: strings.Repeat("a", 32)})
	answer{caller: c, err: err}.refused("400 RF.10011006")
	sdkCall(c, c.GetStackMetadata, model.GetStackMetadataRequest{StackName: "a/b"}).refused("404 APIGW.0101")

	temporary := c.mock.AddCredential(rfsmock.Credential{
		SecurityToken: "token", Expires: time.Now().Add(10 * time.Minute),
	})
	c.as(temporary, ownProject).list().ok()
	withoutToken := rfsmock.Credential{AccessKey: temporary.AccessKey, SecretKey: temporary.SecretKey}
	c.as(withoutToken, ownProject).list().refused("401 APIGW.0301")
	advance := func(d time.Duration) {
		c.mock.Configure(func(config *rfsmock.Config) { config.Now = func() time.Time { return time.Now().Add(d) } })
	}
	advance(11 * time.Minute)
	c.as(temporary, ownProject).list().refused("401 APIGW.0301")
	c.list().ok()
	advance(16 * time.Minute)
	c.list().refused("401 APIGW.0301")
}

func TestSDKDiscoversItsProject(t *testing.T) {
	t.Parallel()
	c := newCaller(t, rfsmock.Config{})
	credential, err := basic.NewCredentialsBuilder().WithAk(rfsmock.AccessKey).WithSk(rfsmock.SecretKey).
		WithIamEndpointOverride(c.mock.URL()).SafeBuild()
	c.must(err)
	client := impl.NewDefaultHttpClient(config.DefaultHttpConfig().WithHttpRoundTripper(c.mock))
	_, err = credential.ProcessAuthParams(client, "cn-east-3")
	c.must(err)
	c.equal("project id", credential.ProjectId, rfsmock.ProjectID(rfsmock.DomainID, "cn-east-3"))
}

// The SDK can send neither a token nor a malformed body, so these requests are made by hand.
func TestTokenCallsWithBadBodies(t *testing.T) {
	t.Parallel()
	c := newCaller(t, rfsmock.Config{})
	c.mock.AddCredential(rfsmock.Credential{Token: "good"})
	stacks := c.mock.URL() + "/v1/" + ownProject + "/stacks"
	for _, test := range []struct{ token, body, want string }{
		{"bad", "{}", "RF.10012001"},
		{rfsmock.AccessKey, "{}", "RF.10012001"},
		{"good", "", "RF.10011032"},
		{"good", "{", "RF.10011033"},
		{"good", "{}", "RF.10011001"},
		{"good", `{"stack_name": 1}`, "RF.10011033"},
		{"good", `{"stack_name": "a", "tags": []}`, "RF.10011002"},
		{"good", `{"Stack_Name": "a"}`, "RF.10011002"},
		{"good", `{"stack_name": "a", "agencies": [{"provider_name": "a", "AGENCY_NAME": "a"}]}`, "RF.10011002"},
		{"good", `{"stack_name": "a", "vars_body": null}`, "stack_id"},
	} {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, stacks, strings.NewReader(test.body))
		c.must(err)
		request.Header.Set("X-Auth-Token", test.token)
		request.Header.Set("Client-Request-Id", uuid.NewString())
		if _, body := c.send(request); !strings.Contains(body, test.want) {
			t.Errorf("%+v: got %s", test, body)
		}
	}
}

func TestRateLimits(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		c := newCaller(t, rfsmock.Config{RequestsPerSecond: 2, WritesPerMinute: 1})
		c.createEmpty().ok()
		c.list().ok()
		c.list().refused("429 APIGW.0308")
		time.Sleep(59 * time.Second)
		c.list().ok()
		c.delete().refused("429 APIGW.0308")
		time.Sleep(time.Second)
		c.delete().ok()
	})
}

func TestEachFaultFailsTheCallBeforeOrAfterItActs(t *testing.T) {
	t.Parallel()
	acting := []rfsmock.FaultKind{
		rfsmock.ResetAfter, rfsmock.StallAfter, rfsmock.ErrorAfter, rfsmock.TruncatedBody, rfsmock.NonJSONBody,
	}
	for _, kind := range rfsmock.FaultKinds() {
		check := func(c caller) {
			c.mock.Inject(rfsmock.Fault{Kind: kind})
			if result := c.createEmpty(); result.err == nil {
				c.t.Errorf("succeeded with %v", result.body)
			}
			_, exists := c.mock.Stack("network")
			c.equal("the stack exists", exists, slices.Contains(acting, kind))
			c.list().ok()
		}
		t.Run(string(kind)+" in memory", func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) { check(newCaller(t, rfsmock.Config{})) })
		})
		if kind != rfsmock.StallBefore && kind != rfsmock.StallAfter { // the SDK waits for two minutes
			t.Run(string(kind)+" over a socket", func(t *testing.T) {
				check(newCaller(t, rfsmock.Config{}).overSocket())
			})
		}
	}
}

func TestOnlyTheChosenCallsMeetAFault(t *testing.T) {
	t.Parallel()
	c := newCaller(t, rfsmock.Config{})
	c.mock.Inject(rfsmock.Fault{Operation: "GetStackMetadata", Nth: 2, Count: 2, Kind: rfsmock.Unavailable})
	c.mock.Inject(rfsmock.Fault{Nth: 6, Callback: func() { c.must(c.mock.Colleague().Delete("network")) }})
	c.mock.Inject(rfsmock.Fault{Stack: "other", Count: rfsmock.Always, Kind: rfsmock.Throttled})
	c.createEmpty()
	for range 5 {
		c.metadata()
	}
	var statuses []int
	for _, request := range c.mock.Requests() {
		statuses = append(statuses, request.Status)
		if request.Stack != "network" || request.BytesSent == 0 {
			t.Errorf("logged %+v", request)
		}
	}
	c.equal("statuses", statuses, []int{201, 200, 503, 503, 200, 404})
}

func TestACallCanLandLate(t *testing.T) {
	t.Parallel()
	check := func(c caller, fault rfsmock.Fault, delay time.Duration) {
		c.mock.Inject(fault)
		sent := time.Now()
		if result := c.createEmpty(); result.err == nil {
			c.t.Errorf("succeeded with %v", result.body)
		}
		// On a real clock the test itself may be held up for longer than the delay.
		_, exists := c.mock.Stack("network")
		c.equal("the stack exists too soon", exists && time.Since(sent) < delay, false)
		c.equal("status", c.settled(), "CREATION_COMPLETE")
		if took := time.Since(sent); took < delay {
			c.t.Errorf("the call landed after %s, want %s", took, delay)
		}
	}
	t.Run("in memory", func(t *testing.T) {
		synctest.Test(t, func(t *testing.T) {
			check(newCaller(t, rfsmock.Config{}), rfsmock.Fault{Kind: rfsmock.LandsLate}, 9*time.Second)
		})
	})
	t.Run("over a socket", func(t *testing.T) {
		const delay = 500 * time.Millisecond
		check(newCaller(t, rfsmock.Config{}).overSocket(), rfsmock.Fault{Kind: rfsmock.LandsLate, Delay: delay}, delay)
	})
}

func TestTheListsOfAStackThatExistsCanAnswer404(t *testing.T) {
	t.Parallel()
	c := newCaller(t, rfsmock.Config{})
	c.createEmpty().ok()
	for _, operation := range []string{"ListStackOutputs", "ListStackResources", "ListStackEvents"} {
		c.mock.Inject(rfsmock.Fault{Operation: operation, Kind: rfsmock.Refused, Status: 404, Code: "RF.10013001"})
	}
	c.outputs().refused("404 RF.10013001")
	c.resources().refused("404 RF.10013001")
	c.events("", "").refused("404 RF.10013001")
	c.metadata().ok()
}

func TestLatencyEndsWithTheRequest(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		c := newCaller(t, rfsmock.Config{Latency: time.Minute})
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		request, err := http.NewRequestWithContext(ctx, http.MethodGet, c.mock.URL()+"/v3/projects", nil)
		c.must(err)
		_, err = c.mock.RoundTrip(request) //nolint:bodyclose // there is none
		if !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("got %v", err)
		}
		start := time.Now()
		c.list().ok()
		c.equal("time taken", time.Since(start), time.Minute)
	})
}
