package provider

import (
	"github.com/hashicorp/terraform-plugin-framework/provider/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/cloud"
)

// credentialsModel is the part of the provider block that says how to reach Huawei Cloud.
type credentialsModel struct {
	Region        types.String      `tfsdk:"region"`
	AccessKey     types.String      `tfsdk:"access_key"`
	SecretKey     types.String      `tfsdk:"secret_key"`
	SecurityToken types.String      `tfsdk:"security_token"`
	ProjectID     types.String      `tfsdk:"project_id"`
	DomainID      types.String      `tfsdk:"domain_id"`
	Endpoints     map[string]string `tfsdk:"endpoints"`
}

func credentialAttributes() map[string]schema.Attribute {
	return map[string]schema.Attribute{
		"region":         schema.StringAttribute{Optional: true, MarkdownDescription: "The default region. Defaults to `HW_REGION_NAME`."},
		"access_key":     schema.StringAttribute{Optional: true, MarkdownDescription: "The access key. Defaults to `HW_ACCESS_KEY`."},
		"secret_key":     schema.StringAttribute{Optional: true, Sensitive: true, MarkdownDescription: "The secret key. Defaults to `HW_SECRET_KEY`."},
		"security_token": schema.StringAttribute{Optional: true, Sensitive: true, MarkdownDescription: "The token of temporary keys. Defaults to `HW_SECURITY_TOKEN`."},
		"project_id":     schema.StringAttribute{Optional: true, MarkdownDescription: "The project of the default region. Defaults to `HW_PROJECT_ID`, or is looked up."},
		"domain_id":      schema.StringAttribute{Optional: true, MarkdownDescription: "The account's id. Defaults to `HW_DOMAIN_ID`."},
		"endpoints":      schema.MapAttribute{Optional: true, ElementType: types.StringType, MarkdownDescription: "Addresses to use instead of the public ones, by service."},
	}
}

func credentialBlocks() map[string]schema.Block { return nil }

func (m credentialsModel) settings() cloud.Settings {
	return cloud.Settings{
		Region:        m.Region.ValueString(),
		AccessKey:     m.AccessKey.ValueString(),
		SecretKey:     m.SecretKey.ValueString(),
		SecurityToken: m.SecurityToken.ValueString(),
		ProjectID:     m.ProjectID.ValueString(),
		DomainID:      m.DomainID.ValueString(),
		Endpoints:     m.Endpoints,
	}
}
