// Package content is what is to be deployed and what RFS holds: a template with its variables.
// It loads, checks, compares and redacts them, for stacks, execution plans, stack sets and libraries alike.
package content

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"slices"
	"strings"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/template"
)

// Content is a Source that has been read and checked.
type Content struct {
	Source Source
	// Template is nil if there is none, or if its link was not read.
	Template *template.Template
	// Values holds every variable that is neither secret nor encrypted, from all inputs.
	Values template.Values
	// Unread says which links could not be read. They are passed on as they are.
	Unread InputErrors
	// Warnings are for a plan to show.
	Warnings []Warning
	// VarsURISHA256 identifies the file behind Source.VarsURI, and is empty unless Values has its variables.
	VarsURISHA256 string

	// inputOf says which input gave each variable.
	inputOf map[string]string
	// varsBody is Source.VarsBody as it is sent.
	varsBody string
	// templateIsHeld means that the template was taken from RFS, because the source's is not the pinned one.
	templateIsHeld bool
	// awaitsValues means that the template names files by variables that are not known yet, and so has no hash yet.
	awaitsValues bool
	// heldTemplate is Remote.HeldTemplate.
	heldTemplate func(context.Context) ([]byte, error)
}

// HasTemplate reports whether the source names a template at all.
func (c *Content) HasTemplate() bool { return c.Source.templateInput() != "" || c.templateIsHeld }

// MayImport reports whether even a first deployment may find resources that exist already, and replace them.
func (c *Content) MayImport() bool { return c.Template == nil || c.Template.HasImports() }

// TemplateSHA256 is empty if the template has not been read, or if it is not known yet which files it reads.
func (c *Content) TemplateSHA256() string {
	if c.Template == nil || c.awaitsValues {
		return ""
	}
	return c.Template.SHA256()
}

func (c *Content) varsURIRead() bool { return c.VarsURISHA256 != "" }

// gives reports whether any input sets the variable.
func (c *Content) gives(name string) bool { return c.inputOf[name] != "" }

// hasUnreadVars reports whether some variables are behind a link that only RFS has read.
func (c *Content) hasUnreadVars() bool { return c.Source.VarsURI != "" && !c.varsURIRead() }

// HasSecrets reports whether a request for the content holds values of vars_wo.
func (c *Content) HasSecrets() bool { return len(c.Source.Secrets) > 0 }

// Digest identifies wholly known content. The values of secrets and the signatures of links are no part of it.
func (c *Content) Digest() string {
	parts := []string{c.TemplateSHA256(), c.Values.Encode(), strings.Join(sortedNames(c.Source.Secrets), " ")}
	if c.Template == nil {
		parts = append(parts, LinkAddress(c.Source.TemplateURI))
	}
	if !c.varsURIRead() {
		parts = append(parts, LinkAddress(c.Source.VarsURI))
	}
	for _, name := range sortedNames(c.Source.Encrypted) {
		encrypted := c.Source.Encrypted[name]
		parts = append(parts, name, encrypted.Value, encrypted.KMSKeyID, encrypted.CipherText)
	}
	return ShortHash(parts...)
}

// ShortHash identifies a sequence of texts in 24 hexadecimal digits.
func ShortHash(parts ...string) string { return sha256Of(parts...)[:24] }

func sha256Of(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:])
}

func sortedNames[M ~map[string]V, V any](entries M) []string {
	return slices.Sorted(maps.Keys(entries))
}
