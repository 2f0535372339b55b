package template

import (
	"encoding/json"
	"fmt"
	"path"
	"path/filepath"
	"strings"
)

// packagePath returns the place in the package of a path that is relative to the root module. A zip has
// no room above its root, so "../../modules/vpc" becomes "_up2/modules/vpc". Only what the template
// itself spells out is used, never the names of the directories around it.
func packagePath(name string) string {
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
	origins := map[string]string{} // directory in the package -> directory that it was read from
	for _, f := range l.files {
		dir := path.Dir(f.path)
		if other, taken := origins[packagePath(dir)]; taken && other != dir {
			return problemf(l.name, 0, "modules %q and %q need the same place in the package; rename the one inside", dir, other)
		}
		origins[packagePath(dir)] = dir
	}
	for i, f := range l.files {
		l.files[i].path = packagePath(f.path)
		if text := f.withRelocatedSources(origins); text != f.text {
			rewritten, err := readFile(fileKey{f.label, text, f.json})
			if err != nil {
				return err
			}
			l.files[i].file = rewritten
		}
	}
	return nil
}

// withRelocatedSources returns the file's text with new module sources, and every line where it was.
func (f packedFile) withRelocatedSources(origins map[string]string) string {
	dir := path.Dir(f.path)
	var changes edits
	for _, call := range f.calls {
		target, local := call.target(dir)
		moved := packagePath(target)
		if unchanged, _ := call.target(packagePath(dir)); !local || unchanged == moved || origins[moved] != target {
			continue
		}
		source, _ := filepath.Rel(packagePath(dir), moved) // cannot fail: both are inside the package
		if source = filepath.ToSlash(source); !strings.HasPrefix(source, "../") {
			source = "./" + source
		}
		lineEnds := strings.Repeat("\n", call.at.End.Line-call.at.Start.Line)
		changes = append(changes, edit{span{call.at.Start.Byte, call.at.End.Byte}, string(f.quote(source)) + lineEnds})
	}
	if len(changes) == 0 {
		return f.text
	}
	return string(changes.apply(f.text))
}

func (f *file) quote(s string) []byte {
	if f.json {
		quoted, _ := json.Marshal(s) // cannot fail for a string
		return quoted
	}
	return appendString(nil, s)
}
