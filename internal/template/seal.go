package template

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/template/edit"
)

// A ported template ends in a seal: a comment with the hash of what it was ported from, and a hash of itself. Whoever
// reads it back from RFS takes the first for its hash, as long as the second still fits. So state and RFS agree with
// the user's files however a release would port them, and an edit in the console is a difference. Releases must go on
// reading the seals of earlier ones.

const sealFormat = "Ported for RFS from template_sha256 %s, with the result %s"

var (
	sealPattern = regexp.MustCompile(fmt.Sprintf(sealFormat, "([0-9a-f]{64})", "([0-9a-f]{64})"))
	// blankHash stands in the place of the second hash while that is computed.
	blankHash = strings.Repeat("0", len(hexSum("")))
)

// sealedFile returns the index of the last file of the root module, which also ends the text of a flat directory.
func sealedFile(files []packedFile) int {
	for i, f := range slices.Backward(files) {
		if path.Dir(f.path) == rootDir {
			return i
		}
	}
	return 0
}

// seal changes what is sent of one file.
func seal(files []packedFile, sourceHash string) {
	f := &files[sealedFile(files)]
	unsealed := f.sent
	write := func(ownHash string) {
		comment := fmt.Sprintf(sealFormat, sourceHash, ownHash)
		if f.json {
			property := edit.AddProperty(unsealed, strings.LastIndex(unsealed, "}"), `"//": "`+comment+`"`)
			f.sent = edit.Edits{property}.Apply(unsealed)
		} else {
			f.sent = withFinalLineEnd(unsealed) + "# " + comment + edit.LineEnd(unsealed)
		}
	}
	write(blankHash)
	write(digestOf(files))
}

// sealedHash returns the hash that an unbroken seal states, or "".
func sealedHash(files []packedFile) string {
	i := sealedFile(files)
	text := files[i].sent
	seals := sealPattern.FindAllStringSubmatchIndex(text, -1)
	if len(seals) == 0 {
		return ""
	}
	at := seals[len(seals)-1]
	sourceHash, ownHash := text[at[2]:at[3]], text[at[4]:at[5]]
	blanked := slices.Clone(files)
	blanked[i].sent = text[:at[4]] + blankHash + text[at[5]:]
	if digestOf(blanked) != ownHash {
		return ""
	}
	return sourceHash
}

// IsSealed reports whether the template was already ported when it was read, so that its hash is what it says of
// itself. That shows an accidental edit, but anyone can write a seal.
func (t *Template) IsSealed() bool { return t.sealedHash() != "" }
