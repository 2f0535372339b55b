package config

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// forbiddenBlocks are the paths of the blocks that run commands or reach outside the stack.
var forbiddenBlocks = [][]string{
	{"resource", "*", "*", "provisioner"},
	{"removed", "provisioner"},
	{"data", "terraform_remote_state"},
	{"check", "*", "data", "terraform_remote_state"},
}

// forbiddenTypes are the resource types that every site of RFS bans, after "huaweicloud_".
var forbiddenTypes = []string{
	"cce_chart", "compute_keypair", "cse_microservice", "identity_access_key", "images_image_v2", "iotda_batchtask",
	"iotda_batchtask_file", "kps_keypair", "obs_bucket_object", "vod_watermark_template",
}

// forbiddenServices are banned whole on the China site, which is the one that the mock plays.
var forbiddenServices = []string{
	"asm_", "bcs_", "cdm_", "cloudtable_", "codearts_deploy_", "cph_", "dis_", "ges_", "iec_", "meeting_", "sdrs_",
	"ucs_", "vod_",
}

func isForbiddenType(resourceType string) bool {
	name, official := strings.CutPrefix(resourceType, "huaweicloud_")
	inService := func(service string) bool { return strings.HasPrefix(name, service) }
	return official && (slices.Contains(forbiddenTypes, name) || slices.ContainsFunc(forbiddenServices, inService))
}

// allowedSettings is what a terraform block may hold. That leaves out backend and cloud, and whatever CLIs newer than
// that of RFS have added to them.
var allowedSettings = []string{"required_version", "required_providers", "provider_meta", "experiments"}

// forbiddenFunctions are banned along with every function whose name begins with "file". The Terraform of RFS has no
// templatestring, through which a variable could call the others.
var forbiddenFunctions = []string{"templatefile", "templatestring", "abspath", "basename", "dirname", "pathexpand"}

// indexedReferences are the paths of the references that can have an expression as their index.
var indexedReferences = [][]string{
	{"import", "to"},
	{"resource", "*", "*", "provider"},
	{"data", "*", "*", "provider"},
	{"module", "*", "providers", "*"},
}

// forbidden reports what a module does that RFS does not allow.
func forbidden(module item) hcl.Diagnostics {
	blocks := slices.DeleteFunc(module.find("terraform", "*"), func(setting item) bool {
		return slices.Contains(allowedSettings, setting.name) || isComment(setting.name)
	})
	for _, path := range forbiddenBlocks {
		blocks = append(blocks, module.find(path...)...)
	}
	for _, resourceType := range module.find("resource", "*") {
		if isForbiddenType(resourceType.name) {
			blocks = append(blocks, resourceType)
		}
	}
	var diags hcl.Diagnostics
	for _, block := range blocks {
		detail := fmt.Sprintf("A template may not use %q.", block.name)
		diags = diags.Append(Problem(block.at, "Unsupported block", detail))
	}
	for _, expr := range evaluated(module) {
		diags = diags.Extend(hclsyntax.VisitAll(expr, forbiddenCall))
	}
	return diags
}

func forbiddenCall(node hclsyntax.Node) hcl.Diagnostics {
	call, ok := node.(*hclsyntax.FunctionCallExpr)
	if !ok {
		return nil
	}
	name := strings.TrimPrefix(call.Name, "core::")
	if !strings.HasPrefix(name, "file") && !slices.Contains(forbiddenFunctions, name) {
		return nil
	}
	detail := fmt.Sprintf("A template may not call %q.", name)
	return hcl.Diagnostics{Problem(call.NameRange, "Unsupported function", detail)}
}

// evaluated returns the expressions of a module, without the JSON strings that Terraform takes literally although they
// may look like templates.
func evaluated(module item) []hclsyntax.Expression {
	var all []hclsyntax.Expression
	for _, block := range module.members() {
		switch {
		case isComment(block.name):
		case block.json && (block.name == "variable" || block.name == "output"):
			for _, argument := range block.find("*", "*") {
				if argument.name != "default" && argument.name != "description" && !isComment(argument.name) {
					all = append(all, argument.value)
				}
			}
		default:
			all = append(all, block.expressions()...)
		}
	}
	for _, path := range indexedReferences {
		for _, reference := range module.find(path...) {
			all = append(all, reference.references()...)
		}
	}
	return all
}
