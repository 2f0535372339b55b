package provider

import (
	"fmt"
	"time"

	"github.com/hashicorp/terraform-plugin-framework-validators/int64validator"
	"github.com/hashicorp/terraform-plugin-framework-validators/listvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/mapvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/provider/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/cloud"
)

// credentialsModel is the part of the provider block that says how to reach Huawei Cloud.
type credentialsModel struct {
	Region    types.String `tfsdk:"region"`
	ProjectID types.String `tfsdk:"project_id"`
	DomainID  types.String `tfsdk:"domain_id"`

	AccessKey           types.String      `tfsdk:"access_key"`
	SecretKey           types.String      `tfsdk:"secret_key"`
	SecurityToken       types.String      `tfsdk:"security_token"`
	Token               types.String      `tfsdk:"token"`
	Profile             types.String      `tfsdk:"profile"`
	SharedConfigFile    types.String      `tfsdk:"shared_config_file"`
	UseInstanceMetadata types.Bool        `tfsdk:"use_instance_metadata"`
	AssumeRole          []assumeRoleModel `tfsdk:"assume_role"`
	AssumeRoleWithOIDC  []oidcModel       `tfsdk:"assume_role_with_oidc"`

	Cloud      types.String            `tfsdk:"cloud"`
	CACertFile types.String            `tfsdk:"cacert_file"`
	Endpoints  map[string]types.String `tfsdk:"endpoints"`
}

type assumeRoleModel struct {
	AgencyName types.String `tfsdk:"agency_name"`
	DomainID   types.String `tfsdk:"domain_id"`
	DomainName types.String `tfsdk:"domain_name"`
	Duration   types.Int64  `tfsdk:"duration"`
}

type oidcModel struct {
	assumeRoleModel

	IdentityProvider types.String `tfsdk:"idp_id"`
	IDToken          types.String `tfsdk:"id_token"`
	IDTokenFile      types.String `tfsdk:"id_token_file"`
}

// setting is an optional string of the provider block, with the environment variable that stands in for it.
func setting(description, variable string) schema.StringAttribute {
	return schema.StringAttribute{
		Optional: true, MarkdownDescription: fmt.Sprintf("%s Environment variable: `%s`.", description, variable),
	}
}

func secretSetting(description, variable string) schema.StringAttribute {
	attribute := setting(description, variable)
	attribute.Sensitive = true
	return attribute
}

func credentialAttributes() map[string]schema.Attribute {
	var services []string
	for _, service := range cloud.Services {
		services = append(services, string(service))
	}
	return map[string]schema.Attribute{
		"region": setting("The region of resources and data sources that name none.", "HW_REGION_NAME"),
		"project_id": setting(
			"The project to use in `region`. Looked up by default, and always for other regions.", "HW_PROJECT_ID",
		),
		"domain_id": setting("The id of the account that signs in. Looked up by default.", "HW_DOMAIN_ID"),
		"access_key": setting(
			"The access key. It has to be given in the same place as `secret_key`.", "HW_ACCESS_KEY",
		),
		"secret_key":     secretSetting("The secret key.", "HW_SECRET_KEY"),
		"security_token": secretSetting("The security token that goes with temporary keys.", "HW_SECURITY_TOKEN"),
		"token":          secretSetting("An IAM token for the project, in place of keys.", "HW_AUTH_TOKEN"),
		"profile": setting(
			"A KooCLI profile. Credentials in this block or in the environment win over it.", "HW_PROFILE",
		),
		"shared_config_file": setting("KooCLI's configuration file, if it is not `~/.hcloud/config.json`. "+
			"Without `profile`, its current profile is used.", "HW_SHARED_CONFIG_FILE"),
		"cloud": setting(
			"The domain of the endpoints. Defaults to `myhuaweicloud.com`, or `myhuaweicloud.eu` on the European site.",
			"HW_CLOUD",
		),
		"cacert_file": setting(
			"A PEM file of certificate authorities to trust beside the system's.", "OS_CACERT",
		),
		"use_instance_metadata": schema.BoolAttribute{
			Optional: true,
			MarkdownDescription: "Whether to use the agency of the ECS instance when there are no other credentials. " +
				"Defaults to `false`.",
		},
		"endpoints": schema.MapAttribute{
			Optional:    true,
			ElementType: types.StringType,
			MarkdownDescription: "Addresses to use in place of the public ones, by service: `rfs`, `iam`, `sts`, " +
				"`obs` and `organizations`. `http://` is accepted for loopback only. Environment variables: " +
				"`HW_RFS_ENDPOINT` and the like.",
			Validators: []validator.Map{mapvalidator.KeysAre(stringvalidator.OneOf(services...))},
		},
	}
}

// credentialBlocks are blocks, and lists, so that those written for the official provider can be copied as they are.
func credentialBlocks() map[string]schema.Block {
	shortest, longest := int64(cloud.MinAgencyDuration.Seconds()), int64(cloud.MaxAgencyDuration.Seconds())
	agency := map[string]schema.Attribute{
		"agency_name": setting("The agency to assume.", "HW_ASSUME_ROLE_AGENCY_NAME"),
		"domain_id":   setting("The id of the agency's account, to assume it through STS.", "HW_ASSUME_ROLE_DOMAIN_ID"),
		"domain_name": setting(
			"The name of the agency's account, to assume it through IAM. `domain_id` wins over it.",
			"HW_ASSUME_ROLE_DOMAIN_NAME",
		),
		"duration": schema.Int64Attribute{
			Optional: true,
			MarkdownDescription: "How many seconds each set of keys lasts; they are renewed as needed. Defaults to " +
				"12 hours through IAM and 1 hour through STS. Environment variable: `HW_ASSUME_ROLE_DURATION`.",
			Validators: []validator.Int64{int64validator.Between(shortest, longest)},
		},
	}
	oidc := map[string]schema.Attribute{
		"idp_id":   setting("The identity provider's name in IAM.", "HW_ASSUME_ROLE_IDP_ID"),
		"id_token": secretSetting("The ID token. Give this or `id_token_file`.", "HW_ASSUME_ROLE_ID_TOKEN"),
		"id_token_file": setting(
			"A file that holds the ID token. It is read again whenever the keys are renewed.",
			"HW_ASSUME_ROLE_ID_TOKEN_FILE",
		),
	}
	return map[string]schema.Block{
		"assume_role": schema.ListNestedBlock{
			MarkdownDescription: "An agency to assume after signing in. With several blocks, " +
				"each is assumed with the keys of the one before.",
			NestedObject: schema.NestedBlockObject{Attributes: agency},
		},
		"assume_role_with_oidc": schema.ListNestedBlock{
			MarkdownDescription: "Signs in with an OpenID Connect ID token, " +
				"and then assumes the agency if one is named. At most one block.",
			NestedObject: schema.NestedBlockObject{Attributes: merged(agency, oidc)},
			Validators:   []validator.List{listvalidator.SizeAtMost(1)},
		},
	}
}

func (m credentialsModel) settings() cloud.Settings {
	settings := cloud.Settings{
		Region:              m.Region.ValueString(),
		ProjectID:           m.ProjectID.ValueString(),
		DomainID:            m.DomainID.ValueString(),
		AccessKey:           m.AccessKey.ValueString(),
		SecretKey:           m.SecretKey.ValueString(),
		SecurityToken:       m.SecurityToken.ValueString(),
		Token:               m.Token.ValueString(),
		Profile:             m.Profile.ValueString(),
		SharedConfigFile:    m.SharedConfigFile.ValueString(),
		UseInstanceMetadata: m.UseInstanceMetadata.ValueBool(),
		Cloud:               m.Cloud.ValueString(),
		CACertFile:          m.CACertFile.ValueString(),
		Endpoints:           map[string]string{},
	}
	for service, address := range m.Endpoints {
		settings.Endpoints[service] = address.ValueString()
	}
	for _, role := range m.AssumeRole {
		settings.AssumeRole = append(settings.AssumeRole, role.agency())
	}
	for _, oidc := range m.AssumeRoleWithOIDC {
		settings.AssumeRoleWithOIDC = &cloud.OIDC{
			IdentityProvider: oidc.IdentityProvider.ValueString(),
			IDToken:          oidc.IDToken.ValueString(),
			IDTokenFile:      oidc.IDTokenFile.ValueString(),
			Agency:           oidc.agency(),
		}
	}
	return settings
}

func (m assumeRoleModel) agency() cloud.Agency {
	return cloud.Agency{
		Name:       m.AgencyName.ValueString(),
		DomainID:   m.DomainID.ValueString(),
		DomainName: m.DomainName.ValueString(),
		Duration:   time.Duration(m.Duration.ValueInt64()) * time.Second,
	}
}
