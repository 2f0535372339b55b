package template

import (
	"errors"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
)

// tree is a directory or a zip. Its paths have slashes, and are relative to the root module.
type tree interface {
	// list returns the names of the wanted files in a directory. It may stop once they exceed MaxFiles.
	list(dir string, wanted func(name string) bool) ([]string, error)
	// read returns the content of a file. It may stop once that exceeds the limit.
	read(name string, limit int) (string, error)
}

// loader gathers the root module of a tree and the local modules that it calls.
type loader struct {
	contents
	tree         tree
	count, bytes int // of the files read so far
}

func load(c contents, from tree) (*Template, error) {
	l := loader{contents: c, tree: from}
	seen := map[string]bool{rootDir: true}
	for queue := []string{rootDir}; len(queue) > 0; queue = queue[1:] {
		files, err := l.module(queue[0])
		if err != nil {
			return nil, err
		}
		l.files = append(l.files, files...)
		for _, call := range mergeCalls(files) {
			// Calls beyond the limit are not followed; Check reports them.
			if target, local := call.target(queue[0]); local && !seen[target] && len(seen) <= MaxFiles {
				seen[target] = true
				queue = append(queue, target)
			}
		}
	}
	if len(l.files) == 0 {
		return nil, l.noTemplate()
	}
	if err := l.relocate(); err != nil {
		return nil, err
	}
	for _, f := range l.files {
		if err := checkPath(f.label, f.path); err != nil {
			return nil, err
		}
	}
	slices.SortFunc(l.files, func(a, b packedFile) int { return strings.Compare(a.path, b.path) })
	return l.template(), nil
}

// module reads one directory. The limits are settled before any of its files is parsed.
func (l *loader) module(dir string) ([]packedFile, error) {
	names, err := l.tree.list(dir, func(name string) bool { return isConfig(name) || name == formName && dir == rootDir })
	if err != nil {
		return nil, l.unreadable(dir, err)
	}
	if l.count += len(names); l.count > MaxFiles {
		return nil, tooManyFiles(l.name)
	}
	slices.Sort(names)
	var files []packedFile
	var keys []fileKey
	for _, name := range names {
		name = path.Join(dir, name)
		raw, err := l.tree.read(name, MaxBytes-l.bytes)
		if err != nil {
			return nil, l.unreadable(name, err)
		}
		if l.bytes += len(raw); l.bytes > MaxBytes {
			return nil, tooLarge(l.name)
		}
		if name != formName {
			files, keys = append(files, packedFile{path: name}), append(keys, fileKey{l.label(name), raw, isJSON(name)})
		} else if l.form, err = CleanText(l.label(name), []byte(raw)); err != nil {
			return nil, err
		}
	}
	return files, parseAll(files, keys)
}

// parseAll parses files in parallel, and reports the problems of them all.
func parseAll(files []packedFile, keys []fileKey) error {
	errs := make([]error, len(files))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, key := range keys {
		group.Go(func() error {
			files[i].file, errs[i] = readFile(key)
			return errs[i]
		})
	}
	if group.Wait() == nil {
		return nil
	}
	var all Problems
	for _, err := range errs {
		problems, _ := errors.AsType[Problems](err)
		all = append(all, problems...)
	}
	return all
}

// noTemplate explains a tree without Terraform files, which may be a package for the legacy service.
func (l *loader) noTemplate() Problems {
	names, _ := l.tree.list(rootDir, func(name string) bool {
		return slices.Contains([]string{".yaml", ".yml", ".json"}, path.Ext(name))
	})
	slices.Sort(names)
	for _, name := range names {
		const head = 4096 // a blueprint states its version first
		text, _ := l.tree.read(name, head)
		if problems := findBlueprint(l.label(name), text); problems != nil {
			return problems
		}
	}
	return problemf(l.name, 0, "has no .tf or .tf.json file at its top level")
}

func (l *loader) label(name string) string { return filepath.Join(l.name, filepath.FromSlash(name)) }

func (l *loader) unreadable(name string, err error) Problems {
	return problemf(l.label(name), 0, "cannot be read: %v", cause(err))
}
