// Package template reads, checks, ports and packs RFS templates and their variables.
//
// Reading is lenient: it picks out what the provider needs, and leaves what it does not understand for
// the service to judge. Templates are immutable and cached by content, so callers simply read again.
package template

import (
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/template/edit"
)

// Template is a root module together with the local modules that it calls.
type Template struct {
	contents
	modules map[string]*module // by directory in the package

	portings portings
	// forecastOf is the user's template, if this one is a forecast.
	forecastOf *Template

	text       func() (string, bool)
	inline     func() (string, bool)
	sha256     func() string
	sealedHash func() string
	zip        func() ([]byte, error)
	check      func() error
	warn       func() Problems
	outputs    func() []Output

	// written is the user's files, and sent is what RFS runs.
	written, sent func() evaluable
}

// contents is what a loader found.
type contents struct {
	name     string // what the user calls the whole
	origin   origin
	files    []packedFile
	form     string   // the root's .extension file, if there is one
	problems Problems // with the packaging, which Check reports
	warnings Problems
	autoVars []fileKey

	// tree has the files that functions may name, and is nil for a single text. treeID tells it from every other.
	tree      tree
	treeID    string
	vendoring bool // remote modules were looked for in the tree
	// origins says where each directory in the package was read from. realDirs says so with the links followed.
	origins, realDirs map[string]string

	porting porting
}

// origin is the form that a template came in.
type origin int

const (
	fromText origin = iota
	fromDirectory
	fromZip
)

// packedFile is a file at its place in the package.
type packedFile struct {
	*file
	path string
	// sent is the file's text with the edits of porting, and perhaps a seal.
	sent  string
	edits edit.Edits
}

// asWritten returns files that are sent as they are.
func asWritten(files []packedFile) []packedFile {
	written := make([]packedFile, len(files))
	for i, f := range files {
		written[i] = packedFile{file: f.file, path: f.path, sent: f.text}
	}
	return written
}

const rootDir = "."

// Parse reads a template of one file, in HCL or JSON. The name labels errors.
func Parse(name string, text []byte) (*Template, error) {
	if len(text) > MaxBytes {
		return nil, tooLarge(name)
	}
	packed := packedFile{path: "main" + hclSuffix}
	if looksLikeJSON(text) {
		packed.path = "main" + jsonSuffix
	}
	var err error
	if packed.file, err = readFile(fileKey{name, string(text), isJSON(packed.path)}); err != nil {
		return nil, err
	}
	c := contents{name: name, origin: fromText, files: []packedFile{packed}}
	c.realDirs = map[string]string{rootDir: rootDir}
	return c.template(), nil
}

// Decode reads what a link or the service returns: a zip, or the text of one file.
func Decode(name string, data []byte) (*Template, error) {
	if !IsZip(data) {
		return Parse(name, data)
	}
	archive, err := ReadArchive(name, data)
	if err != nil {
		return nil, err
	}
	c := contents{name: name, origin: fromZip, problems: archive.variableFiles(name)}
	c.tree, c.treeID = archive, hexSum(string(data))
	return load(c, false)
}

// DecodeHeld is Decode for what RFS holds already, which must stay readable whatever someone has deployed.
// If data cannot be parsed the template is nil, and the hash is that of the bytes, so it is still a difference.
func DecodeHeld(name string, data []byte) (held *Template, hash string) {
	if held, err := Decode(name, data); err == nil {
		return held, held.SHA256()
	}
	return nil, hexSum(string(data))
}

func mergeModules(files []packedFile) map[string]*module {
	byDir := map[string][]packedFile{}
	for _, f := range files {
		byDir[path.Dir(f.path)] = append(byDir[path.Dir(f.path)], f)
	}
	modules := map[string]*module{}
	for dir, files := range byDir {
		modules[dir] = mergeFiles(files)
	}
	return modules
}

func assemble(c contents, modules map[string]*module) *Template {
	t := &Template{contents: c, modules: modules}
	t.text = sync.OnceValues(func() (string, bool) { return joinFiles(t.files) })
	t.inline = sync.OnceValues(t.fitInline)
	t.sha256 = sync.OnceValue(t.digest)
	t.zip = sync.OnceValues(func() ([]byte, error) { return t.Archive().Zip(t.name) })
	t.sealedHash = sync.OnceValue(func() string { return sealedHash(asWritten(t.files)) })
	t.check = sync.OnceValue(t.findProblems)
	t.warn = sync.OnceValue(t.findWarnings)
	t.outputs = sync.OnceValue(t.listOutputs)
	t.written = sync.OnceValue(func() evaluable { return t.makeEvaluable(asWritten(t.files)) })
	t.sent = t.written
	if t.porting.inlined {
		t.sent = sync.OnceValue(func() evaluable { return t.makeEvaluable(t.files) })
	}
	return t
}

// Variable returns the root module's variable of that name.
func (t *Template) Variable(name string) (Variable, bool) {
	v, ok := t.modules[rootDir].variables[name]
	return v, ok
}

// Variables returns the root module's variables, sorted by name.
func (t *Template) Variables() []Variable {
	return slices.SortedFunc(maps.Values(t.modules[rootDir].variables), func(a, b Variable) int {
		return strings.Compare(a.Name, b.Name)
	})
}

// Outputs returns the root module's outputs, sorted by name.
func (t *Template) Outputs() []Output { return slices.Clone(t.outputs()) }

// ResourceNames returns the sorted "type.name" of the managed resources in every module. The list is not
// complete if the template calls a module that is not part of it, such as a private one.
func (t *Template) ResourceNames() (names []string, complete bool) {
	complete = true
	for dir, m := range t.modules {
		for _, f := range m.files {
			names = append(names, f.resources...)
		}
		if len(t.localCalls(dir)) < len(m.calls) {
			complete = false
		}
	}
	slices.Sort(names)
	return slices.Compact(names), complete
}

// HasImports reports whether the template takes over existing resources with import blocks.
func (t *Template) HasImports() bool {
	return slices.ContainsFunc(t.files, func(f packedFile) bool { return f.imports })
}
