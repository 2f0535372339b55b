package template

import (
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"
)

// tree is a directory or a zip. Its paths have slashes, and are relative to the root module.
type tree interface {
	// list returns the names of the wanted files in a directory. It may stop once they exceed MaxFiles.
	list(dir string, wanted func(name string) bool) ([]string, error)
	// read returns the content of a file. It may stop once that exceeds the limit.
	read(name string, limit int) (string, error)
	// readConfig is read for a file that is sent whole.
	readConfig(name string, limit int) (string, error)
	// real returns a path with its links followed.
	real(name string) string
	// holds reports whether a path lies in a directory, once the links of both are followed.
	holds(dir, name string) bool
	below(dir string) fs.FS
}

// loader gathers the root module of a tree and the modules that it calls.
type loader struct {
	contents
	count, bytes int // of the files read so far
	manifest     func() map[string]installedModule
	// copies gives the directory of each remote module.
	copies map[callID]string
}

type callID struct{ dir, name, source string }

// reachedModule is a directory. Its key, as in Terraform's manifest, names the first calls that led to it.
type reachedModule struct{ dir, key string }

func load(c contents, vendoring bool) (*Template, error) {
	c.vendoring, c.origins, c.realDirs = vendoring, map[string]string{}, map[string]string{}
	l := &loader{contents: c, copies: map[callID]string{}}
	l.manifest = sync.OnceValue(l.readManifest)
	seen := map[string]bool{rootDir: true}
	for queue := []reachedModule{{dir: rootDir}}; len(queue) > 0; queue = queue[1:] {
		files, err := l.module(queue[0].dir)
		if err != nil {
			return nil, err
		}
		l.files = append(l.files, files...)
		for _, call := range mergeCalls(files) {
			next := l.follow(queue[0], call)
			isNew := next.dir != "" && !seen[next.dir]
			// Calls beyond the limit are not followed; Check reports them.
			if isNew && len(seen) <= MaxFiles {
				seen[next.dir] = true
				queue = append(queue, next)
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

// follow returns where a call leads. Its directory is empty if that is no part of the template.
func (l *loader) follow(from reachedModule, call moduleCall) reachedModule {
	next := reachedModule{key: strings.TrimPrefix(from.key+"."+call.name, ".")}
	if call.remote() && l.vendoring {
		var problems Problems
		next.dir, problems = l.vendored(next.key, call)
		l.copies[callID{from.dir, call.name, call.source}] = next.dir
		l.problems = append(l.problems, problems...)
	} else {
		next.dir, _ = l.localTarget(from.dir, call)
	}
	return next
}

// localTarget is where a local call leads. As in Terraform, ".." is the parent of what a linked module really is.
func (l *loader) localTarget(dir string, call moduleCall) (string, bool) {
	spelt, local := call.target(dir)
	if !local {
		return "", false
	}
	actual, _ := call.target(l.tree.real(dir))
	if l.tree.real(actual) != l.tree.real(spelt) {
		return actual, true
	}
	return spelt, true
}

// module reads one directory. The limits are checked before any of its files is parsed.
func (l *loader) module(dir string) ([]packedFile, error) {
	names, err := l.tree.list(dir, func(name string) bool {
		return isConfig(name) || name == formName && dir == rootDir
	})
	if err != nil {
		return nil, l.unreadable(dir, err)
	}
	l.count += len(names)
	if l.count > MaxFiles {
		return nil, tooManyFiles(l.name)
	}
	slices.Sort(names)
	l.realDirs[packagePath(dir)] = l.tree.real(dir)
	l.noteUnsentFiles(dir)
	var files []packedFile
	var keys []fileKey
	for _, name := range names {
		name = path.Join(dir, name)
		raw, err := l.tree.readConfig(name, MaxBytes-l.bytes)
		if err != nil {
			return nil, l.unreadable(name, err)
		}
		l.bytes += len(raw)
		if l.bytes > MaxBytes {
			return nil, tooLarge(l.name)
		}
		if name != formName {
			files = append(files, packedFile{path: name})
			keys = append(keys, fileKey{l.label(name), raw, isJSON(name)})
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
	return problemf(l.name, 0, "has no .tf or .tf.json file at its top level").because(fs.ErrNotExist)
}

func (l *loader) label(name string) string { return filepath.Join(l.name, filepath.FromSlash(name)) }

func (l *loader) unreadable(name string, err error) Problems {
	return problemf(l.label(name), 0, "cannot be read: %v", cause(err))
}
