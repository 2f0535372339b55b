package rfsmock

import (
	"errors"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// instanceStackPrefix starts the name of a stack that a stack set has made.
const instanceStackPrefix = "StackSet-"

// blocks lists the top-level blocks of a template that has been checked, with those of its modules or without.
func (t *template) blocks(withModules bool) (blocks hclsyntax.Blocks) {
	for path, text := range t.files {
		if strings.HasSuffix(path, ".tf") && (withModules || atRoot(path)) {
			file, _ := hclsyntax.ParseConfig(text, path, hcl.InitialPos)
			blocks = append(blocks, file.Body.(*hclsyntax.Body).Blocks...)
		}
	}
	return blocks
}

// checkBlockLayout plays Readings.SingleLineBlocksRefused.
func checkBlockLayout(blocks hclsyntax.Blocks) error {
	for _, block := range blocks {
		at := block.Range()
		if onOneLine := at.Start.Line == at.End.Line; onOneLine && len(block.Body.Attributes) > 0 {
			return badSyntax.with("The template is invalid: %s line %d", at.Filename, at.Start.Line)
		}
		if err := checkBlockLayout(block.Body.Blocks); err != nil {
			return err
		}
	}
	return nil
}

// checkProviderBlock plays Readings.ProviderBlockRequired. RFS adds the block to the template of a set's instance.
func (t *template) checkProviderBlock(st *stack) error {
	hasBlock := slices.ContainsFunc(t.blocks(false), func(block *hclsyntax.Block) bool {
		return block.Type == "provider" && slices.Equal(block.Labels, []string{"huaweicloud"})
	})
	needsBlock := slices.ContainsFunc(t.blocks(true), func(block *hclsyntax.Block) bool {
		return block.Type == "resource" && len(block.Labels) > 0 && strings.HasPrefix(block.Labels[0], "huaweicloud_")
	})
	switch ofSet := strings.HasPrefix(st.name, instanceStackPrefix); {
	case ofSet && hasBlock:
		return errors.New("duplicate provider configuration for huaweicloud")
	case !ofSet && needsBlock && !hasBlock:
		return errors.New("the provider huaweicloud has no configuration: region should be provided")
	default:
		return nil
	}
}
