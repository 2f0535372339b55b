package rfsmock_test

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/huaweicloud/huaweicloud-sdk-go-obs/obs"
	"github.com/huaweicloud/huaweicloud-sdk-go-v3/services/rfs/v1/model"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock"
)

// zipLink uploads a zip of the files, with those named in again a second time.
func (c caller) zipLink(files map[string]string, again ...string) *string {
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	for _, name := range slices.AppendSeq(again, maps.Keys(files)) {
		file, err := archive.Create(name)
		c.must(err)
		_, err = io.WriteString(file, files[name])
		c.must(err)
	}
	c.must(archive.Close())
	return new(c.mock.PutObject("templates", fmt.Sprintf("%d.zip", len(c.mock.Objects("templates"))), packed.Bytes()))
}

func TestBrokenLimitsAreRefused(t *testing.T) {
	t.Parallel()
	c := newCaller(t, rfsmock.Config{})
	type body = model.CreateStackRequestBody
	valid, long := new("# empty"), func(n int) *string { return new(strings.Repeat("#", n)) }
	manyFiles := map[string]string{}
	for i := range 101 {
		manyFiles[fmt.Sprintf("%d.tf", i)] = ""
	}
	elsewhere := newCaller(t, rfsmock.Config{}).overSocket().mock
	c.mock.CreateBucket("far-away", "cn-east-3")
	unsigned, _, _ := strings.Cut(c.mock.PutObject("templates", "main.tf", []byte(*valid)), "?")
	agency := model.Agency{ProviderName: "huaweicloud", AgencyName: new("a")}
	structure := func(key string) *[]model.VarsStructure { return &[]model.VarsStructure{{VarKey: key, VarValue: "x"}} }

	for name, test := range map[string]struct {
		body body
		code string
	}{
		"name starts with a digit": {body{StackName: "1st"}, "010"},
		"name too long":            {body{StackName: strings.Repeat("a", 129)}, "005"},
		"description too long":     {body{Description: long(1025)}, "005"},
		"provider twice":           {body{Agencies: &[]model.Agency{agency, agency}}, "065"},
		"agency without a name":    {body{Agencies: &[]model.Agency{{ProviderName: "huaweicloud"}}}, "999"},
		"body and URI":             {body{TemplateBody: valid, TemplateUri: &unsigned}, "003"},
		"body too long":            {body{TemplateBody: long(51201)}, "005"},
		"syntax error":             {body{TemplateBody: new("resource {")}, "168"},
		"file function":            {body{TemplateBody: new(`output "a" { value = file("a") }`)}, "168"},
		"JSON with a BOM":          {body{TemplateBody: new("\ufeff{}")}, "073"},
		"URI of another kind":      {body{TemplateUri: new(c.mock.PutObject("templates", "main.txt", nil))}, "035"},
		"URI outside OBS": {
			body{TemplateUri: new(elsewhere.PutPublicObject("templates", "main.tf", []byte(*valid)))}, "035",
		},
		"private object":           {body{TemplateUri: &unsigned}, "035"},
		"bucket in another region": {body{TemplateUri: new(c.mock.PutObject("far-away", "main.tf", nil))}, "035"},
		"file too large": {
			body{TemplateUri: new(c.mock.PutObject("templates", "big.tf", []byte(*long(1<<20 + 1))))}, "035",
		},
		"zip with tfvars":     {body{TemplateUri: c.zipLink(map[string]string{"main.tf": "", "a.tfvars": ""})}, "025"},
		"zip without a root":  {body{TemplateUri: c.zipLink(map[string]string{"a/main.tf": ""})}, "157"},
		"zip that climbs out": {body{TemplateUri: c.zipLink(map[string]string{"main.tf": "", "../a.tf": ""})}, "073"},
		"zip that unpacks too much": {
			body{TemplateUri: c.zipLink(map[string]string{"main.tf": *long(1 << 20), "a.tf": "#"})}, "073",
		},
		"zip with too many files":  {body{TemplateUri: c.zipLink(manyFiles)}, "073"},
		"zip with a file twice":    {body{TemplateUri: c.zipLink(map[string]string{"main.tf": ""}, "main.tf")}, "073"},
		"vars_body is no tfvars":   {body{TemplateBody: valid, VarsBody: new("a = ")}, "051"},
		"vars_body too long":       {body{TemplateBody: valid, VarsBody: long(51201)}, "141"},
		"vars_uri of another kind": {body{TemplateBody: valid, VarsUri: &unsigned}, "034"},
		"bad var_key":              {body{TemplateBody: valid, VarsStructure: structure("_a")}, "039"},
		"var_key too long": {
			body{TemplateBody: valid, VarsStructure: structure(strings.Repeat("a", 33))}, "005",
		},
		"variable given twice": {
			body{TemplateBody: valid, VarsBody: new("a = 1"), VarsStructure: structure("a")}, "999",
		},
	} {
		t.Run(name, func(t *testing.T) {
			if test.body.StackName == "" {
				test.body.StackName = "network"
			}
			c := c
			c.t = t
			c.create(test.body).refused("400 RF.10011" + test.code)
		})
	}
	c.equal("stacks", len(c.mock.Stacks()), 0)
	c.equal("requests to the other server", len(elsewhere.Requests()), 0)
}

func TestDeploymentFromAZipAndThreeSourcesOfVariables(t *testing.T) {
	t.Parallel()
	c := newCaller(t, rfsmock.Config{})
	c.create(model.CreateStackRequestBody{
		StackName: "network",
		TemplateUri: c.zipLink(map[string]string{
			"vars.tf.json": `{"variable": {"a": {}, "b": {}, "c": {}}}`,
			"main.tf": "module \"m\" { source = \"./m\" }\n" +
				"output \"all\" { value = [var.a, var.b, var.c, module.m.d] }",
			"m/variables.tf": `output "d" { value = 4 }`,
		}),
		VarsBody:      new("a = 1"),
		VarsUri:       new(c.mock.PutPublicObject("templates", "b.tfvars", []byte("b = 2"))),
		VarsStructure: &[]model.VarsStructure{{VarKey: "c", VarValue: "${3}"}},
	}).ok()
	c.equal("status", c.settled(), "DEPLOYMENT_COMPLETE")
	c.equal("outputs", c.outputs().rows("outputs", "value"), []string{`[1,2,"${3}",4]`})
	c.equal("the file of variables", c.metadata().text("vars_uri_content"), "b = 2")
	c.equal("vars_structure", c.metadata().rows("vars_structure", "var_key", "var_value"), []string{"c ${3}"})
}

func TestParseTemplateVariables(t *testing.T) {
	t.Parallel()
	c := newCaller(t, rfsmock.Config{})
	parse := func(template string) answer {
		body := model.ParseTemplateVariablesRequestBody{TemplateBody: &template}
		return sdkCall(c, c.ParseTemplateVariables, model.ParseTemplateVariablesRequest{Body: &body})
	}
	want := map[string]any{"variables": []any{map[string]any{
		"name": "zones", "type": "list(string)", "default": []any{"a"}, "sensitive": true, "nullable": false,
		"validations": []any{map[string]any{"condition": "${length(var.zones) > 0}", "error_message": "None."}},
	}}}
	c.equal("HCL", parse(`variable "zones" {
		type      = list(string)
		default   = ["a"]
		sensitive = true
		nullable  = false
		validation {
			condition     = length(var.zones) > 0
			error_message = "None."
		}
	}`).ok(), want)
	c.equal("JSON", parse(`{"variable": {"zones": {
		"type": "list(string)", "default": ["a"], "sensitive": true, "nullable": "false",
		"validation": [{"condition": "${length(var.zones) > 0}", "error_message": "None."}]
	}}}`).ok(), want)
	c.equal("no variables", parse("# none").ok(), map[string]any{})
	parse("").refused("400 RF.10011056")
}

func TestTemplateLinkLastsFiveMinutes(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		c := newCaller(t, rfsmock.Config{})
		c.must(c.mock.Colleague().Deploy("network", rfsmock.Content{Template: vpcTemplate}))
		link := c.templateLink().text("Location")
		statusOf := func(link string) int {
			status, _ := c.get(link)
			return status
		}
		time.Sleep(5 * time.Minute)
		c.equal("at five minutes", statusOf(link), http.StatusOK)
		extended := strings.Replace(link, "Expires=", "Expires=9", 1)
		c.equal("with another expiry", statusOf(extended), http.StatusForbidden)
		time.Sleep(time.Second)
		c.equal("after five minutes", statusOf(link), http.StatusForbidden)
	})
}

func TestOBSChecksTheSignaturesOfItsSDK(t *testing.T) {
	t.Parallel()
	const key = "stacks/网络 a+b.tf"
	for _, dialect := range []obs.SignatureType{obs.SignatureV2, obs.SignatureObs} {
		c := newCaller(t, rfsmock.Config{}).overSocket()
		c.mock.CreateBucket("artifacts", rfsmock.Region)
		keys := c.mock.AddCredential(rfsmock.Credential{SecurityToken: "to+ken/="})
		connect := func(secretKey string) *obs.ObsClient {
			client, err := obs.New(keys.AccessKey, secretKey, c.mock.URL(), obs.WithSecurityToken(keys.SecurityToken),
				obs.WithSignature(dialect), obs.WithMaxRetryCount(0))
			c.must(err)
			t.Cleanup(client.Close)
			return client
		}
		put := func(client *obs.ObsClient, bucket string) (code string) {
			input := &obs.PutObjectInput{Body: strings.NewReader("# empty")}
			input.Bucket, input.Key = bucket, key
			_, err := client.PutObject(input)
			if refusal, ok := errors.AsType[obs.ObsError](err); ok {
				return refusal.Code
			}
			c.must(err)
			return ""
		}
		client := connect(keys.SecretKey)
		c.equal("wrong key", put(connect("wrong"), "artifacts"), "SignatureDoesNotMatch")
		c.equal("wrong bucket", put(client, "missing"), "NoSuchBucket")
		c.equal("upload", put(client, "artifacts"), "")
		head, err := client.GetObjectMetadata(&obs.GetObjectMetadataInput{Bucket: "artifacts", Key: key})
		c.must(err)
		c.equal("length", head.ContentLength, int64(7))

		link, err := client.CreateSignedUrl(&obs.CreateSignedUrlInput{
			Method: obs.HttpMethodGet, Bucket: "artifacts", Key: key, Expires: 600,
		})
		c.must(err)
		_, text := c.get(link.SignedUrl)
		c.equal("download", text, "# empty")
		body := model.ParseTemplateVariablesRequestBody{TemplateUri: &link.SignedUrl}
		sdkCall(c, c.ParseTemplateVariables, model.ParseTemplateVariablesRequest{Body: &body}).ok()
	}
}
