package eval

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// These are warnings because they rest on Huawei's documentation, which may differ by site or go out of date.

// Resource types that RFS bans, without the provider's prefix.
var (
	bannedTypes = []string{
		"cce_chart", "compute_keypair", "cse_microservice", "identity_access_key", "images_image_v2", "iotda_batchtask",
		"iotda_batchtask_file", "kps_keypair", "obs_bucket_object", "vod_watermark_template",
	}
	servicesBannedInChina = []string{
		"asm_", "bcs_", "cdm_", "cloudtable_", "codearts_deploy_", "cph_", "dis_", "ges_", "iec_", "meeting_", "sdrs_",
		"ucs_", "vod_",
	}
)

func (f *File) warnOfBannedType(resource *hcl.Block) {
	name, isHuaweis := strings.CutPrefix(resource.Labels[0], "huaweicloud_")
	belongsTo := func(service string) bool { return strings.HasPrefix(name, service) }
	switch {
	case !isHuaweis:
	case slices.Contains(bannedTypes, name):
		f.warn(resource.DefRange, "RFS does not allow the resource type %s", resource.Labels[0])
	case slices.ContainsFunc(servicesBannedInChina, belongsTo):
		f.warn(resource.DefRange, "RFS does not allow the resource type %s on the China site", resource.Labels[0])
	}
}

// newerArguments lists, by type of block, the arguments that came after Terraform 1.5.
var newerArguments = map[string][]string{
	"variable": {"ephemeral", "deprecated", "const"},
	"output":   {"ephemeral", "deprecated", "type"},
	"import":   {"for_each", "identity"},
}

func (f *File) warnOfNewerBlock(block *hcl.Block) {
	switch block.Type {
	case "removed", "ephemeral", "action":
		f.warnOfNewer(block.DefRange, block.Type+" blocks")
	case "import":
		if id := pickArguments(block.Body, "id")["id"]; id != nil && len(id.Variables()) > 0 {
			f.warnOfNewer(id.Range(), "references in the id of an import block")
		}
	}
	if names := newerArguments[block.Type]; names != nil {
		for name, attribute := range attributesOf(block.Body, names...) {
			f.warnOfNewer(attribute.NameRange, "argument "+name+" in "+block.Type+" blocks")
		}
	}
}

func (f *File) warnOfNewerFunctions(syntax hclsyntax.Expression) {
	visit(syntax, func(node hclsyntax.Node) {
		call, isCall := node.(*hclsyntax.FunctionCallExpr)
		if isCall && !isPure(call.Name) && !slices.Contains(impureFunctions, call.Name) {
			f.warnOfNewer(call.NameRange, "function "+call.Name)
		}
	})
}

func isPure(name string) bool {
	_, computed := functions[name]
	return computed || slices.Contains(pureFunctions, name)
}

func (f *File) warnOfNewer(at hcl.Range, feature string) {
	f.warn(at, "RFS runs Terraform 1.5, which has no %s", feature)
}

func (f *File) warn(at hcl.Range, format string, args ...any) {
	f.warnings = append(f.warnings, findingAt(at, format, args...))
}
