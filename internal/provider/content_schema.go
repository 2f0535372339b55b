package provider

import (
	"context"
	"errors"
	"regexp"

	"github.com/hashicorp/terraform-plugin-framework-validators/mapvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/content"
)

const linkIsRead = "It is read at plan time, so new content at one address is a change, and a new signature is none."

const (
	maxEncryptedVariables = 100
	maxEncryptedLength    = 2048
)

// templateAttributes go with templateModel.
func templateAttributes(required bool) map[string]schema.Attribute {
	dir, uri := path.MatchRoot(content.InputTemplateDir), path.MatchRoot(content.InputTemplateURI)
	choice, count := stringvalidator.ConflictsWith(dir, uri), "at most"
	if required {
		choice, count = stringvalidator.ExactlyOneOf(dir, uri), "exactly"
	}
	return map[string]schema.Attribute{
		content.InputTemplateBody: schema.StringAttribute{
			Optional: true,
			MarkdownDescription: "The template as text, in HCL or Terraform's JSON. Set " + count +
				" one of `template_body`, `template_dir` and `template_uri`.",
			Validators: []validator.String{choice, stringvalidator.LengthAtLeast(1)},
		},
		content.InputTemplateDir: schema.StringAttribute{
			Optional: true,
			MarkdownDescription: "A directory that holds the template. Only its `.tf`, `.tf.json` and `.extension` " +
				"files are taken, with the modules that it calls and the files that it reads. " +
				"What does not fit inline needs the provider's `artifact_bucket`.",
			Validators: []validator.String{stringvalidator.ConflictsWith(uri), stringvalidator.LengthAtLeast(1)},
		},
		content.InputTemplateURI: linkAttribute(
			"A link to the template in OBS. "+linkIsRead, ".tf", ".tf.json", ".zip",
		),
		content.InputTemplateSHA256: schema.StringAttribute{
			Computed: true, MarkdownDescription: templateSHA256Description,
		},
		content.InputPortTemplate: portAttribute(),
	}
}

func portAttribute() schema.BoolAttribute {
	return schema.BoolAttribute{
		Optional: true,
		MarkdownDescription: "Whether an ordinary Terraform module is " +
			"[rewritten so that RFS can run it](../guides/bringing-a-module.md). " +
			"With `false` it is sent as written. Defaults to `true`.",
	}
}

const templateSHA256Description = "A hash of the template before porting, with the files that it reads. " +
	"In `.tf` and `.tf.json` files it is blind to a byte order mark, line ends, " +
	"the final newline and the spelling of JSON."

// pinAttributes let a configuration set the template's hash, for the resources that deploy it.
func pinAttributes() map[string]schema.Attribute {
	return map[string]schema.Attribute{
		content.InputTemplateSHA256: pinAttribute(templateSHA256Description + " If you set it, no other template is " +
			"deployed. Put it in `ignore_changes` to keep the deployed template, " +
			"whatever becomes of the directory or the link."),
	}
}

func pinAttribute(description string) schema.StringAttribute {
	return schema.StringAttribute{
		Optional: true, Computed: true, MarkdownDescription: description,
		Validators: []validator.String{
			stringvalidator.RegexMatches(sha256Form, "must be 64 hexadecimal digits in lower case"),
		},
	}
}

// varsAttributes go with varsModel.
func varsAttributes() map[string]schema.Attribute {
	return map[string]schema.Attribute{
		content.InputVars: schema.DynamicAttribute{
			Optional: true,
			MarkdownDescription: "Values for the template's variables, as an object. Each keeps its type, so lists, " +
				"maps and objects need no encoding.",
			Validators: []validator.Dynamic{isObject{}},
		},
		content.InputVarsBody: schema.StringAttribute{
			Optional: true,
			MarkdownDescription: "More values, as the text of a tfvars file. " +
				"A variable may be set in one place only. One that the template does not declare is left out.",
		},
		content.InputVarsURI: linkAttribute(
			"A link to a file of more values in OBS. It is read at plan time.", ".tfvars",
		),
	}
}

// secretAttributes go with secretsModel.
func secretAttributes() map[string]schema.Attribute {
	text := func(description string, validators ...validator.String) schema.Attribute {
		return schema.StringAttribute{Required: true, MarkdownDescription: description, Validators: validators}
	}
	return map[string]schema.Attribute{
		content.InputSecrets: schema.DynamicAttribute{
			Optional: true, WriteOnly: true, Sensitive: true,
			MarkdownDescription: "Values for variables that the template declares `sensitive`, as an object. They " +
				"reach no state, plan or log. While `vars_wo_version` stays the same, a deployment keeps the values " +
				"that the stack holds. When it changes, the given values are sent, a null keeps the held value, and " +
				"a name that is left out loses its value. A first value needs no new version. Where the held value " +
				"cannot be read back from RFS, the given one is sent. RFS itself keeps them in clear.",
			Validators: []validator.Dynamic{isObject{}},
		},
		"vars_wo_version": schema.Int64Attribute{
			Optional:            true,
			MarkdownDescription: "Change this number to send new values of `vars_wo`.",
		},
		content.InputEncrypted: schema.MapNestedAttribute{
			Optional: true,
			MarkdownDescription: "String variables that you have encrypted with a KMS data key, by name. " +
				"They are passed on as they are.",
			Validators: []validator.Map{
				mapvalidator.SizeAtMost(maxEncryptedVariables),
				mapvalidator.NoNullValues(),
				mapvalidator.KeysAre(stringvalidator.RegexMatches(
					encryptedName, "must be 1 to 32 ASCII letters, digits, _ and -, starting with a letter",
				)),
			},
			NestedObject: schema.NestedAttributeObject{Attributes: map[string]schema.Attribute{
				"value": text("The encrypted value.", stringvalidator.LengthBetween(1, maxEncryptedLength)),
				"encrypted_data_key": text("The data key as KMS wrapped it, which RFS calls `cipher_text`.",
					stringvalidator.LengthBetween(2, maxEncryptedLength)),
				"kms_key_id": text("The KMS key that unwraps the data key. The stack's agency needs rights on it.",
					validID...),
			}},
		},
	}
}

var (
	encryptedName = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9_-]{0,31}$`)
	sha256Form    = regexp.MustCompile(`^[0-9a-f]{64}$`)
)

// isObject accepts a dynamic value that gives values by name.
type isObject struct{}

var errNotAnObject = errors.New(`must be an object or a map, such as { name = "value" }`)

func (isObject) Description(context.Context) string { return errNotAnObject.Error() }

func (o isObject) MarkdownDescription(ctx context.Context) string { return o.Description(ctx) }

func (isObject) ValidateDynamic(_ context.Context, req validator.DynamicRequest, resp *validator.DynamicResponse) {
	name := req.Path.String()
	report(&resp.Diagnostics, "Invalid "+name, attributeError(name, checkObject(req.ConfigValue)))
}

// checkObject accepts a value that is unknown or null.
func checkObject(value attr.Value) error {
	converted := toCty(value)
	if !converted.IsKnown() || converted.IsNull() || converted.Type().IsObjectType() {
		return nil
	}
	return errNotAnObject
}
