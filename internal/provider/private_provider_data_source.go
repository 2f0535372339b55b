package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
)

// providerAccess is what the data sources say of a private provider beyond its summary.
type providerAccess struct {
	Agency         types.String `tfsdk:"agency"`
	ProviderSource types.String `tfsdk:"provider_source"`
}

func accessOf(details rfs.ProviderDetails) providerAccess {
	return providerAccess{stringOrNull(details.Agency), stringOrNull(details.Source)}
}

func accessAttributes() map[string]schema.Attribute {
	return map[string]schema.Attribute{
		"agency": computedString(agencyDescription), "provider_source": computedString(providerSourceDescription),
	}
}

type privateProviderData struct {
	entryData
	providerAccess
	FunctionGraphURN types.String `tfsdk:"function_graph_urn"`
}

var privateProviderDataSource = &dataSourceType[privateProviderData]{
	name: "private_provider",
	noun: providerLibrary.noun,
	schema: func() schema.Schema {
		return schema.Schema{
			MarkdownDescription: "Reads a private provider, and the function behind one of its versions.",
			Attributes: merged(providerLibrary.dataAttributes(validProviderName, highestVersion), accessAttributes(),
				map[string]schema.Attribute{
					"function_graph_urn": computedString(functionURNDescription),
				}),
		}
	},
	read: func(ctx context.Context, op *operation, m *privateProviderData) error {
		entry, version, err := providerLibrary.readData(ctx, op, &m.entryData, nil)
		m.providerAccess, m.FunctionGraphURN = accessOf(entry.Details), stringOrNull(version.FunctionURN)
		return err
	},
}

type privateProvidersData struct {
	regionModel
	Providers []listedProvider `tfsdk:"providers"`
}

type listedProvider struct {
	entrySummary
	providerAccess
}

var privateProvidersDataSource = &dataSourceType[privateProvidersData]{
	name:   "private_providers",
	noun:   "private providers",
	schema: func() schema.Schema { return providerLibrary.listSchema("providers", accessAttributes()) },
	read: func(ctx context.Context, op *operation, m *privateProvidersData) (err error) {
		m.Providers, err = listEntries(ctx, op, providerLibrary,
			func(entry rfs.Entry[rfs.ProviderDetails]) listedProvider {
				return listedProvider{summarize(entry), accessOf(entry.Details)}
			})
		return err
	},
}
