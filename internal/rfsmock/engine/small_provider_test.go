package engine_test

import (
	"context"
	"errors"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/validation"
	"github.com/hashicorp/terraform-plugin-sdk/v2/plugin"
)

// TestMain lets the test binary be started as a provider, in place of the official one.
func TestMain(m *testing.M) {
	if os.Getenv("TF_PLUGIN_MAGIC_COOKIE") != "" {
		plugin.Serve(&plugin.ServeOpts{ProviderFunc: smallProvider})
		return
	}
	m.Run()
}

type smallSettings struct {
	authURL  string
	forceNew bool
}

type fields = map[string]*schema.Schema

func optional(kind schema.ValueType) *schema.Schema {
	return &schema.Schema{Type: kind, Optional: true}
}
func required(kind schema.ValueType) *schema.Schema {
	return &schema.Schema{Type: kind, Required: true}
}
func computed(kind schema.ValueType) *schema.Schema {
	return &schema.Schema{Type: kind, Computed: true}
}

// needsCloud stands for every call that the mock must keep from a provider.
func needsCloud(context.Context, *schema.ResourceData, any) diag.Diagnostics {
	return diag.Errorf("the provider was asked to reach the cloud")
}

func smallResource(attributes fields, customize schema.CustomizeDiffFunc) *schema.Resource {
	return &schema.Resource{
		Schema: attributes, CustomizeDiff: customize,
		CreateContext: needsCloud, ReadContext: needsCloud, UpdateContext: needsCloud, DeleteContext: needsCloud,
	}
}

func smallProvider() *schema.Provider {
	text := &schema.Schema{Type: schema.TypeString}
	return &schema.Provider{
		Schema: fields{
			"region": optional(schema.TypeString), "access_key": optional(schema.TypeString),
			"auth_url": optional(schema.TypeString), "enable_force_new": optional(schema.TypeBool),
		},
		ConfigureContextFunc: configureSmallProvider,
		ResourcesMap: map[string]*schema.Resource{
			"huaweicloud_vpc": smallResource(fields{
				"name":   required(schema.TypeString),
				"cidr":   {Type: schema.TypeString, Required: true, ValidateFunc: validation.IsCIDR},
				"tags":   {Type: schema.TypeMap, Optional: true, Computed: true, Elem: text},
				"status": computed(schema.TypeString),
			}, nil),
			"huaweicloud_rds_instance": smallResource(fields{
				"vpc_id": {Type: schema.TypeString, Required: true, ForceNew: true},
				"mode":   {Type: schema.TypeString, Optional: true, Default: "single"},
				"db": {Type: schema.TypeList, Required: true, MaxItems: 1, Elem: &schema.Resource{Schema: fields{
					"version": {Type: schema.TypeString, Required: true, ForceNew: true},
					"port":    {Type: schema.TypeInt, Optional: true, Computed: true},
				}}},
				"private_ips": {Type: schema.TypeList, Computed: true, Elem: text},
			}, nil),
			"huaweicloud_quirk": smallResource(fields{
				"does": required(schema.TypeString), "parent": optional(schema.TypeInt),
				"note": {Type: schema.TypeString, Optional: true, Computed: true},
			}, planQuirk),
		},
		DataSourcesMap: map[string]*schema.Resource{
			"huaweicloud_clusters": {ReadContext: needsCloud, Schema: fields{
				"name": optional(schema.TypeString),
				"clusters": {Type: schema.TypeList, Computed: true, Elem: &schema.Resource{Schema: fields{
					"name": computed(schema.TypeString), "kind": computed(schema.TypeString),
					"config": computed(schema.TypeString), "range": computed(schema.TypeString),
					"urn": computed(schema.TypeString), "nodes": computed(schema.TypeInt),
				}}},
			}},
		},
	}
}

// configureSmallProvider fails unless it is kept from the user's keys and from other hosts.
func configureSmallProvider(_ context.Context, d *schema.ResourceData) (any, diag.Diagnostics) {
	proxy, authURL := os.Getenv("HTTPS_PROXY"), d.Get("auth_url").(string)
	switch {
	case !strings.HasPrefix(proxy, "http://127.0.0.1:") || !strings.HasPrefix(authURL, proxy):
		return nil, diag.Errorf("the proxy is %q and the endpoint %q", proxy, authURL)
	case d.Get("access_key") != "mock" || os.Getenv("PATH") != "":
		return nil, diag.Errorf("the provider was given something of the user's")
	}
	return smallSettings{authURL: authURL, forceNew: d.Get("enable_force_new").(bool)}, nil
}

func planQuirk(ctx context.Context, d *schema.ResourceDiff, meta any) error {
	settings := meta.(smallSettings)
	switch {
	case d.Get("does") == "crash":
		panic("out of order")
	case d.Get("does") == "call":
		request, err := http.NewRequestWithContext(ctx, http.MethodGet, settings.authURL, nil)
		if err != nil {
			return err
		}
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			return err
		}
		return errors.Join(errors.New(response.Status), response.Body.Close())
	case d.Id() == "" || !d.HasChange("does"):
		return nil
	case settings.forceNew:
		return d.ForceNew("does")
	}
	return errors.New("does can't be updated")
}
