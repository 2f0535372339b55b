package template

import (
	"encoding/json"
	"fmt"
	"path"
	"path/filepath"
	"strings"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/template/edit"
)

// packagePath returns the place in the package of a path that is relative to the root module. A zip has
// no room above its root, so "../../modules/vpc" becomes "_up2/modules/vpc", and Terraform's own directory is
// no place for a module's source. Only what the template itself spells out is used, never the names of the
// directories around it. Hashes in state rest on these names.
func packagePath(name string) string {
	if inside, isVendored := strings.CutPrefix(name, vendorDir); isVendored {
		return "_modules/" + inside
	}
	segments := strings.Split(name, "/")
	ups := 0
	for ups < len(segments) && segments[ups] == ".." {
		ups++
	}
	if ups == 0 {
		return name
	}
	return path.Join(fmt.Sprintf("_up%d", ups), path.Join(segments[ups:]...))
}

// relocate moves the modules from outside the root into the package, and points their callers at them.
func (l *loader) relocate() error {
	for _, f := range l.files {
		dir := path.Dir(f.path)
		if other, taken := l.origins[packagePath(dir)]; taken && other != dir {
			return problemf(l.name, 0, "modules %q and %q need the same place in the package; rename the one inside",
				dir, other)
		}
		l.origins[packagePath(dir)] = dir
	}
	for i, f := range l.files {
		l.files[i].path = packagePath(f.path)
		if edits := l.relocateCalls(f); len(edits) > 0 {
			rewritten, err := readFile(fileKey{f.label, edits.Apply(f.text), f.json})
			if err != nil {
				return err
			}
			l.files[i].file = rewritten
		}
	}
	return nil
}

// relocateCalls gives a file's module blocks their new sources, and leaves every line where it was.
func (l *loader) relocateCalls(f packedFile) (edits edit.Edits) {
	dir := path.Dir(f.path)
	for _, call := range f.calls {
		target, local := l.localTarget(dir, call)
		if !local {
			target = l.copies[callID{dir, call.name, call.source}]
		}
		moved := packagePath(target)
		unchanged, _ := call.target(packagePath(dir))
		isInPackage := target != "" && l.origins[moved] == target
		if !isInPackage || unchanged == moved {
			continue
		}
		source, _ := filepath.Rel(packagePath(dir), moved) // cannot fail: both are inside the package
		source = filepath.ToSlash(source)
		if !strings.HasPrefix(source, "../") {
			source = "./" + source
		}
		lineEnds := strings.Repeat("\n", call.at.End.Line-call.at.Start.Line)
		edits = append(edits, edit.Replace(call.at, string(f.quote(source))+lineEnds))
		if !local && call.versionAt != nil {
			edits = append(edits, edit.Remove(f.text, f.json, *call.versionAt)...) // A local module has none.
		}
	}
	return edits
}

func (f *file) quote(s string) []byte {
	if f.json {
		quoted, _ := json.Marshal(s) // cannot fail for a string
		return quoted
	}
	return appendString(nil, s)
}
