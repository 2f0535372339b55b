package rfsmock_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"reflect"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/uuid"
	"github.com/huaweicloud/huaweicloud-sdk-go-v3/core"
	"github.com/huaweicloud/huaweicloud-sdk-go-v3/core/auth/basic"
	"github.com/huaweicloud/huaweicloud-sdk-go-v3/core/config"
	"github.com/huaweicloud/huaweicloud-sdk-go-v3/core/sdkerr"
	sdk "github.com/huaweicloud/huaweicloud-sdk-go-v3/services/rfs/v1"
	"github.com/huaweicloud/huaweicloud-sdk-go-v3/services/rfs/v1/model"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock/engine"
)

const vpcTemplate = `
terraform {
  required_providers {
    huaweicloud = { source = "huawei.com/provider/huaweicloud" }
  }
}
variable "name" { default = "blue" }
variable "cidr" { default = "10.0.0.0/16" }
variable "password" {
  default   = "initial"
  sensitive = true
}
resource "huaweicloud_vpc" "main" {
  name = var.name
  cidr = var.cidr
}
resource "huaweicloud_rds_instance" "db" {
  for_each      = toset(["orders"])
  name          = each.key
  vpc_id        = huaweicloud_vpc.main.id
  password      = var.password
  charging_mode = "prePaid"
}
output "name" { value = huaweicloud_vpc.main.name }
output "zones" { value = tolist(["a", "b"]) }
output "nothing" { value = null }
output "password" {
  value     = var.password
  sensitive = true
}
`

func failingOn(op engine.Operation, resourceType string, where map[string]string) engine.Rules {
	return engine.Rules{
		Fail: []engine.Fail{{Selector: engine.Selector{Type: resourceType, Where: where}, On: op, Message: "sold out"}},
	}
}

// caller is Huawei's SDK, connected to a mock in memory.
type caller struct {
	*sdk.RfsClient
	t         *testing.T
	mock      *rfsmock.Server
	transport http.RoundTripper
	replies   *recorder
}

// recorder keeps the latest reply as it was on the wire.
type recorder struct {
	http.RoundTripper
	status int
	header http.Header
	body   []byte
}

func (r *recorder) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := r.RoundTripper.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	r.status, r.header = response.StatusCode, response.Header
	r.body, err = io.ReadAll(response.Body)
	if err := errors.Join(err, response.Body.Close()); err != nil {
		return nil, err
	}
	response.Body = io.NopCloser(bytes.NewReader(r.body))
	return response, nil
}

func newCaller(t *testing.T, settings rfsmock.Config) caller {
	t.Helper()
	settings.Replay = true
	mock := rfsmock.New(settings)
	t.Cleanup(mock.Close)
	return caller{t: t, mock: mock, transport: mock}.as(ownKeys, ownProject)
}

var (
	ownKeys    = rfsmock.Credential{AccessKey: rfsmock.AccessKey, SecretKey: rfsmock.SecretKey}
	ownProject = rfsmock.ProjectID(rfsmock.DomainID, rfsmock.Region)
)

func (c caller) as(keys rfsmock.Credential, projectID string) caller {
	c.t.Helper()
	credential, err := basic.NewCredentialsBuilder().WithAk(keys.AccessKey).WithSk(keys.SecretKey).
		WithSecurityToken(keys.SecurityToken).WithProjectId(projectID).SafeBuild()
	c.must(err)
	c.replies = &recorder{RoundTripper: c.transport}
	settings := config.DefaultHttpConfig().WithHttpRoundTripper(c.replies)
	settings.UserAgent = "test" // or the SDK writes to the home directory
	client, err := core.NewHcHttpClientBuilder().WithEndpoints([]string{c.mock.URL()}).WithCredential(credential).
		WithHttpConfig(settings).SafeBuild()
	c.must(err)
	c.RfsClient = sdk.NewRfsClient(client)
	return c
}

// overSocket makes the mock listen, and the SDK connect to it.
func (c caller) overSocket() caller {
	c.t.Helper()
	c.must(c.mock.Listen("127.0.0.1:0"))
	c.transport = &http.Transport{DisableKeepAlives: true}
	return c.as(ownKeys, ownProject)
}

func (c caller) must(err error) {
	c.t.Helper()
	if err != nil {
		c.t.Fatal(err)
	}
}

func (c caller) equal(what string, got, want any) {
	c.t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		c.t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// answer is a reply as the SDK has understood it, in JSON's terms.
type answer struct {
	caller
	body map[string]any
	err  error
}

// sdkCall makes a call with a fresh Client-Request-Id, and checks that the reply has no field that the SDK lacks.
func sdkCall[Request, Response any](c caller, method func(*Request) (*Response, error), request Request) answer {
	c.t.Helper()
	reflect.ValueOf(&request).Elem().FieldByName("ClientRequestId").SetString(uuid.NewString())
	response, err := method(&request)
	result := answer{caller: c, err: err}
	if err == nil {
		encoded, err := json.Marshal(response)
		c.must(errors.Join(err, json.Unmarshal(encoded, &result.body)))
	}
	if err == nil && len(c.replies.body) > 0 {
		strict := json.NewDecoder(bytes.NewReader(c.replies.body))
		strict.DisallowUnknownFields()
		c.must(strict.Decode(new(Response)))
	}
	return result
}

func (a answer) ok() map[string]any {
	a.t.Helper()
	a.must(a.err)
	return a.body
}

func (a answer) text(field string) string {
	a.t.Helper()
	text, _ := a.ok()[field].(string)
	return text
}

// rows gives the named fields of each item of a list, with a space between them.
func (a answer) rows(list string, fields ...string) (rows []string) {
	a.t.Helper()
	items, _ := a.ok()[list].([]any)
	for _, item := range items {
		var row []string
		for _, field := range fields {
			if value, ok := item.(map[string]any)[field]; ok {
				row = append(row, fmt.Sprint(value))
			}
		}
		rows = append(rows, strings.Join(row, " "))
	}
	return rows
}

// outcome is the status, with the code of a refusal.
func (a answer) outcome() string {
	if refusal, ok := errors.AsType[*sdkerr.ServiceResponseError](a.err); ok {
		return fmt.Sprint(refusal.StatusCode, " ", refusal.ErrorCode)
	}
	a.must(a.err)
	return fmt.Sprint(a.replies.status)
}

// refused takes a status and a code, such as "404 RF.10013001".
func (a answer) refused(want string) {
	a.t.Helper()
	refusal, ok := errors.AsType[*sdkerr.ServiceResponseError](a.err)
	if !ok || a.outcome() != want || refusal.RequestId == "" {
		a.t.Errorf("got %v %v, want %s", a.body, a.err, want)
	}
}

func (c caller) create(body model.CreateStackRequestBody) answer {
	return sdkCall(c, c.CreateStack, model.CreateStackRequest{Body: &body})
}

func (c caller) list() answer { return sdkCall(c, c.ListStacks, model.ListStacksRequest{}) }

// The calls below are about the stack named "network".

func (c caller) createEmpty() answer {
	return c.create(model.CreateStackRequestBody{StackName: "network"})
}

func (c caller) metadata() answer {
	return sdkCall(c, c.GetStackMetadata, model.GetStackMetadataRequest{StackName: "network"})
}

// settled is the status once all runs have ended.
func (c caller) settled() string {
	c.t.Helper()
	c.mock.Settle()
	return c.metadata().text("status")
}

func (c caller) update(body model.UpdateStackRequestBody) answer {
	return sdkCall(c, c.UpdateStack, model.UpdateStackRequest{StackName: "network", Body: &body})
}

func (c caller) deploy(vars string) answer {
	return c.deployBody(model.DeployStackRequestBody{TemplateBody: new(vpcTemplate), VarsBody: &vars})
}

func (c caller) deployBody(body model.DeployStackRequestBody) answer {
	return sdkCall(c, c.DeployStack, model.DeployStackRequest{StackName: "network", Body: &body})
}

func (c caller) delete() answer {
	return sdkCall(c, c.DeleteStack, model.DeleteStackRequest{StackName: "network"})
}

func (c caller) outputs() answer {
	return sdkCall(c, c.ListStackOutputs, model.ListStackOutputsRequest{StackName: "network"})
}

func (c caller) resources() answer {
	return sdkCall(c, c.ListStackResources, model.ListStackResourcesRequest{StackName: "network"})
}

func (c caller) events(deploymentID, filter string) answer {
	return sdkCall(c, c.ListStackEvents, model.ListStackEventsRequest{
		StackName: "network", DeploymentId: &deploymentID, Filter: &filter,
	})
}

func (c caller) templateLink() answer {
	return sdkCall(c, c.GetStackTemplate, model.GetStackTemplateRequest{StackName: "network"})
}

// get fetches a link without a signature of its own.
func (c caller) get(link string) (status int, body string) {
	c.t.Helper()
	request, err := http.NewRequestWithContext(c.t.Context(), http.MethodGet, link, nil)
	c.must(err)
	return c.send(request)
}

func (c caller) send(request *http.Request) (status int, body string) {
	c.t.Helper()
	response, err := c.transport.RoundTrip(request)
	c.must(err)
	data, err := io.ReadAll(response.Body)
	c.must(errors.Join(err, response.Body.Close()))
	return response.StatusCode, string(data)
}
