package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"
)

// highestVersion is what the data source of a module or a provider reads by default.
const highestVersion = "the highest, or null if there is none"

type moduleData struct {
	entryData
	ModuleSource types.String `tfsdk:"module_source"`
}

var privateModuleDataSource = &dataSourceType[moduleData]{
	name: "private_module",
	noun: moduleLibrary.noun,
	schema: func() schema.Schema {
		return schema.Schema{
			MarkdownDescription: "Reads a private module, and the source of one of its versions.",
			Attributes: merged(moduleLibrary.dataAttributes(validName, highestVersion), map[string]schema.Attribute{
				"module_source": computedString(moduleSourceDescription),
			}),
		}
	},
	read: func(ctx context.Context, op *operation, m *moduleData) error {
		module, version, err := moduleLibrary.readData(ctx, op, &m.entryData, nil)
		if err != nil || version.Number == "" {
			return err
		}
		version, err = moduleLibrary.in(op.client).Version(ctx, module.Ref, version.Number)
		m.ModuleSource = stringOrNull(version.Source)
		return err
	},
}

type modulesData struct {
	regionModel
	Modules []entrySummary `tfsdk:"modules"`
}

var privateModulesDataSource = &dataSourceType[modulesData]{
	name:   "private_modules",
	noun:   "private modules",
	schema: func() schema.Schema { return moduleLibrary.listSchema("modules", nil) },
	read: func(ctx context.Context, op *operation, m *modulesData) (err error) {
		m.Modules, err = listEntries(ctx, op, moduleLibrary, summarize)
		return err
	},
}
