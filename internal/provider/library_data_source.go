package provider

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
)

// entrySummary is what every data source says of a template, hook, module or provider.
type entrySummary struct {
	ID          types.String `tfsdk:"id"`
	Name        types.String `tfsdk:"name"`
	Description types.String `tfsdk:"description"`
	CreatedAt   types.String `tfsdk:"created_at"`
	UpdatedAt   types.String `tfsdk:"updated_at"`
}

func summarize[D any](entry rfs.Entry[D]) entrySummary {
	return entrySummary{
		ID:          types.StringValue(entry.ID),
		Name:        types.StringValue(entry.Name),
		Description: stringOrNull(entry.Description),
		CreatedAt:   timeOrNull(entry.CreatedAt),
		UpdatedAt:   timeOrNull(entry.UpdatedAt),
	}
}

func (l library[D]) summaryAttributes() map[string]schema.Attribute {
	return map[string]schema.Attribute{
		"id":          computedString("The " + l.noun + "'s id."),
		"name":        computedString("The " + l.noun + "'s name."),
		"description": computedString("What the " + l.noun + " is for."),
		"created_at":  computedString("When the " + l.noun + " was created, in RFC 3339."),
		"updated_at":  computedString("When the " + l.noun + " was last changed, in RFC 3339."),
	}
}

// listSchema is that of a plural data source, whose one list has the given name.
func (l library[D]) listSchema(name string, details map[string]schema.Attribute) schema.Schema {
	return schema.Schema{
		MarkdownDescription: "Lists the " + l.noun + "s of a region.",
		Attributes: map[string]schema.Attribute{
			name: computedList("The "+l.noun+"s, by name.", merged(l.summaryAttributes(), details)),
		},
	}
}

// listEntries reads a plural data source. It sorts, because RFS does not keep to one order.
func listEntries[D, M any](ctx context.Context, op *operation, l library[D], model func(rfs.Entry[D]) M) ([]M, error) {
	entries, err := rfs.Collect(l.in(op.client).List(ctx))
	slices.SortFunc(entries, func(a, b rfs.Entry[D]) int { return cmp.Compare(a.Name, b.Name) })
	models := make([]M, len(entries))
	for i, entry := range entries {
		models[i] = model(entry)
	}
	return models, err
}

// entryData is embedded by the model of a singular data source.
type entryData struct {
	regionModel
	entrySummary
	Version  types.String     `tfsdk:"version"`
	Versions []versionSummary `tfsdk:"versions"`
}

type versionSummary struct {
	Version     string       `tfsdk:"version"`
	Description types.String `tfsdk:"description"`
	CreatedAt   types.String `tfsdk:"created_at"`
}

// dataAttributes are those of entryData. defaultVersion says which version is read if none is given.
func (l library[D]) dataAttributes(validName []validator.String, defaultVersion string) map[string]schema.Attribute {
	return merged(l.summaryAttributes(), map[string]schema.Attribute{
		"name": schema.StringAttribute{
			Required: true, Validators: validName, MarkdownDescription: "The " + l.noun + "'s name.",
		},
		"id": schema.StringAttribute{
			Optional: true, Computed: true, Validators: notEmpty,
			MarkdownDescription: "The " + l.noun + "'s id. If it is given, another " + l.noun +
				" of the same name is an error.",
		},
		"version": schema.StringAttribute{
			Optional: true, Computed: true, Validators: notEmpty,
			MarkdownDescription: "The version to read. Defaults to " + defaultVersion + ".",
		},
		"versions": computedList("All versions, from the lowest to the highest.", map[string]schema.Attribute{
			"version":     computedString("The version's number."),
			"description": computedString("The version's description."),
			"created_at":  computedString("When the version was created, in RFC 3339."),
		}),
	})
}

// readData fills an entryData, and returns the version that it selects: the configured one, or else the one that
// defaultVersion names, or else the highest. That is the zero Version if the entry has none. defaultVersion may be nil.
func (l library[D]) readData(
	ctx context.Context, op *operation, m *entryData, defaultVersion func(D) string,
) (rfs.Entry[D], rfs.Version, error) {
	entry, err := l.in(op.client).Get(ctx, rfs.Ref{Name: m.Name.ValueString(), ID: m.ID.ValueString()})
	if err != nil {
		return entry, rfs.Version{}, err
	}
	versions, err := l.in(op.client).Versions(ctx, entry.Ref)
	if err != nil {
		return entry, rfs.Version{}, err
	}
	m.entrySummary, m.Versions = summarize(entry), []versionSummary{}
	var highest, byDefault string
	for _, version := range versions {
		summary := versionSummary{version.Number, stringOrNull(version.Description), creationTime(version)}
		m.Versions = append(m.Versions, summary)
		highest = version.Number
	}
	if defaultVersion != nil {
		byDefault = defaultVersion(entry.Details)
	}
	number := cmp.Or(m.Version.ValueString(), byDefault, highest)
	selected, found := rfs.FindVersion(versions, number)
	if !found && number != "" {
		problem := fmt.Sprintf("the %s %q has no version %q", l.noun, entry.Name, number)
		if highest != "" {
			problem += "; its highest is " + highest
		}
		return entry, selected, attributeError("version", errors.New(problem))
	}
	m.Version = stringOrNull(number)
	return entry, selected, nil
}
