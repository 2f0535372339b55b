package provider

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
)

var privateModuleResource = &resourceType[entryModel]{
	name:     "private_module",
	noun:     moduleLibrary.noun,
	gone:     rfs.ModuleGone,
	schema:   moduleSchema,
	identity: []string{"name"},

	plan: planModule,
	create: func(ctx context.Context, op *operation, c *change[entryModel]) error {
		_, err := moduleLibrary.create(ctx, op, c.planned, rfs.ModuleDetails{}, rfs.Draft{})
		return err
	},
	read: func(ctx context.Context, op *operation, state *entryModel) error {
		_, err := moduleLibrary.read(ctx, op, state)
		return err
	},
	update: func(ctx context.Context, op *operation, c *change[entryModel]) error {
		return moduleLibrary.updateDescription(ctx, op, entryStepOf(c))
	},
	delete: moduleLibrary.delete,
	moves:  map[string]func(officialState, *entryModel){"huaweicloud_rfs_private_module": moveModule},
}

func moduleSchema(context.Context) schema.Schema {
	description := descriptionAttribute("What the private module is for. RFS cannot remove a module's description, " +
		"so leaving this out keeps the current one.")
	description.Computed = true
	return schema.Schema{
		MarkdownDescription: "A private module, which templates call by an `rf://` source. " +
			"Its code is in `rfs_private_module_version` resources.",
		Attributes: merged(moduleLibrary.attributes(), map[string]schema.Attribute{
			"description": description,
		}),
	}
}

func planModule(ctx context.Context, op *operation, c *change[entryModel]) error {
	moduleLibrary.warnOfLostVersions(ctx, op, entryStepOf(c))
	if c.planned == nil || c.config.Description.IsUnknown() || c.config.Description.ValueString() != "" {
		return nil
	}
	hasOldDescription := c.prior != nil && !c.replacing() && c.prior.Description.ValueString() != ""
	if !hasOldDescription {
		c.planned.Description = c.config.Description
		return nil
	}
	c.planned.Description = c.prior.Description
	op.warn(fmt.Sprintf("Private module %s keeps its description", c.prior.Name),
		fmt.Sprintf("RFS cannot remove a module's description, so it stays %s. To end this warning, "+
			"set description to that or to another text.", c.prior.Description))
	return nil
}

func moveModule(old officialState, m *entryModel) {
	m.moveFrom(old, "module_")
}
