package provider

import (
	"context"
	"iter"

	"github.com/hashicorp/terraform-plugin-framework-timeouts/datasource/timeouts"
	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"
)

// dataSourceType declares a data source whose model is M, which embeds regionModel.
type dataSourceType[M any] struct {
	// name follows the provider's prefix, and noun completes "Cannot read".
	name, noun string
	// schema need not declare region.
	schema func() schema.Schema
	// read completes the configured model.
	read func(ctx context.Context, op *operation, model *M) error
}

// regionModel is embedded by the model of every data source and action.
type regionModel struct {
	Region types.String `tfsdk:"region"`
}

func (m *regionModel) region() *types.String { return &m.Region }

func regionOf(model any) *types.String {
	return model.(interface{ region() *types.String }).region() //nolint:forcetypeassert // Every model embeds it.
}

// waitingModel is embedded by the model of a data source that waits while its object is busy.
type waitingModel struct {
	Timeouts timeouts.Value `tfsdk:"timeouts"`
}

type waiter interface{ timeouts() timeouts.Value }

func (m *waitingModel) timeouts() timeouts.Value { return m.Timeouts }

// dataSource runs a dataSourceType for the framework.
type dataSource[M any] struct {
	*dataSourceType[M]
	connection
}

func (t *dataSourceType[M]) dataSource() datasource.DataSource {
	return &dataSource[M]{dataSourceType: t}
}

func (d *dataSource[M]) Metadata(_ context.Context, _ datasource.MetadataRequest, resp *datasource.MetadataResponse) {
	resp.TypeName = typePrefix + d.name
}

func (d *dataSource[M]) Schema(ctx context.Context, _ datasource.SchemaRequest, resp *datasource.SchemaResponse) {
	resp.Schema = d.schema()
	resp.Schema.Attributes["region"] = schema.StringAttribute{
		Optional: true, Computed: true, MarkdownDescription: regionDescription, Validators: validRegion,
	}
	if _, waits := any(new(M)).(waiter); waits {
		options := timeouts.Opts{ReadDescription: "How long to wait, such as `\"90m\"`. Defaults to ten minutes."}
		resp.Schema.Blocks = map[string]schema.Block{"timeouts": timeouts.BlockWithOpts(ctx, options)}
	}
}

func (d *dataSource[M]) Configure(_ context.Context, req datasource.ConfigureRequest, _ *datasource.ConfigureResponse) {
	d.connect(req.ProviderData)
}

func (d *dataSource[M]) Read(ctx context.Context, req datasource.ReadRequest, resp *datasource.ReadResponse) {
	model := decode[M](ctx, tfsdk.State(req.Config), &resp.Diagnostics)
	if resp.Diagnostics.HasError() {
		return
	}
	limit := defaultReadTimeout
	if waiting, waits := any(model).(waiter); waits {
		var diags diag.Diagnostics
		limit, diags = waiting.timeouts().Read(ctx, limit)
		resp.Diagnostics.Append(diags...)
	}
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()

	op := d.begin(*regionOf(model), &resp.Diagnostics, nil)
	if op.client == nil {
		report(&resp.Diagnostics, "Cannot read "+d.noun, errNotConfigured)
		return
	}
	*regionOf(model) = types.StringValue(op.client.Region())
	if err := d.read(ctx, op, model); err != nil {
		report(&resp.Diagnostics, "Cannot read "+d.noun, err)
		return
	}
	resp.State.Raw = encode(ctx, model, resp.State.Schema.Type(), &resp.Diagnostics)
}

// collect maps a listing to the models of a list attribute, which is empty rather than null.
func collect[T, M any](items iter.Seq2[T, error], model func(T) M) ([]M, error) {
	models := []M{}
	for item, err := range items {
		if err != nil {
			return nil, err
		}
		models = append(models, model(item))
	}
	return models, nil
}

func computedString(description string) schema.StringAttribute {
	return schema.StringAttribute{Computed: true, MarkdownDescription: description}
}

func computedBool(description string) schema.BoolAttribute {
	return schema.BoolAttribute{Computed: true, MarkdownDescription: description}
}

func computedInt(description string) schema.Int64Attribute {
	return schema.Int64Attribute{Computed: true, MarkdownDescription: description}
}

func computedStrings(description string) schema.ListAttribute {
	return schema.ListAttribute{Computed: true, ElementType: types.StringType, MarkdownDescription: description}
}

func computedList(description string, attributes map[string]schema.Attribute) schema.ListNestedAttribute {
	return schema.ListNestedAttribute{
		Computed: true, MarkdownDescription: description,
		NestedObject: schema.NestedAttributeObject{Attributes: attributes},
	}
}
