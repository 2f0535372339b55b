// Package config reads what the engine must know of a template before Terraform can run it offline: which modules and
// providers it names, whether it does anything forbidden, and how it uses each resource type. It evaluates nothing.
package config

import (
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
)

// The limits that RFS documents for the modules of one template.
const (
	maxModules     = 50
	maxModuleDepth = 3
)

const privateScheme = "rf://"

// Files holds a template or a private module, by slash-separated path.
type Files = map[string][]byte

// A Config is a template with the modules that it calls.
type Config struct {
	// Modules holds the root module, then one module for each call.
	Modules []*Module
	// Missing holds the calls of private modules that [Load] was not given, by source.
	Missing map[string]hcl.Range
}

// A Module is a directory of a template, as one call sees it.
type Module struct {
	Key    string // the names of the calls that lead here, joined by dots; empty for the root
	Source string
	Dir    string // relative to the root module
	Files  Files  // only what Terraform reads, by base name

	content item
	calls   map[string]*Module
}

// A bundle is the template or one private module. Local sources cannot leave it.
type bundle struct {
	dir   string
	files Files
}

type loader struct {
	private map[string]Files
	config  *Config
	diags   hcl.Diagnostics
}

// Load reads a template, and the private modules that it calls from among those given.
// The diagnostics are syntax errors and uses of what RFS forbids.
func Load(files Files, private map[string]Files) (*Config, hcl.Diagnostics) {
	l := loader{private: private, config: &Config{Missing: map[string]hcl.Range{}}}
	l.load(&Module{}, bundle{dir: ".", files: files}, ".", hcl.Range{})
	return l.config, l.diags
}

func (l *loader) load(module *Module, from bundle, dir string, calledAt hcl.Range) {
	module.Dir, module.Files, module.calls = path.Join(from.dir, dir), Files{}, map[string]*Module{}
	l.config.Modules = append(l.config.Modules, module)
	for name, text := range from.files {
		if isConfigFile(name) && path.Dir(name) == dir {
			module.Files[path.Base(name)] = text
		}
	}
	if len(module.Files) == 0 {
		l.refuse(calledAt, "No configuration files", "The directory %q holds no .tf or .tf.json file.", dir)
	}
	for _, name := range slices.SortedFunc(maps.Keys(module.Files), readingOrder) {
		items, diags := parseFile(path.Join(module.Dir, name), module.Files[name])
		module.content.body = append(module.content.body, items...)
		l.diags = l.diags.Extend(diags)
	}
	l.diags = l.diags.Extend(forbidden(module.content))
	for _, call := range module.content.find("module", "*") {
		if _, loaded := module.calls[call.name]; !loaded {
			l.follow(module, call, from, dir)
		}
	}
}

// follow loads the module that a call names.
func (l *loader) follow(caller *Module, call item, from bundle, dir string) {
	source := caller.content.text("module", call.name, "source")
	called := &Module{Key: strings.TrimPrefix(caller.Key+"."+call.name, "."), Source: source}
	switch {
	case len(l.config.Modules) > maxModules:
		l.refuse(call.at, "Too many modules", "A template may call %d modules.", maxModules)
		return
	case strings.Count(called.Key, ".") >= maxModuleDepth:
		l.refuse(call.at, "Modules nested too deeply", "Modules may be nested %d deep.", maxModuleDepth)
		return
	case strings.HasPrefix(source, "./"), strings.HasPrefix(source, "../"):
		dir = path.Join(dir, source)
	case strings.HasPrefix(source, privateScheme):
		files, given := l.private[source]
		if !given {
			l.config.Missing[source] = call.at
			return
		}
		from, dir = bundle{dir: path.Join(".terraform/modules", fmt.Sprint(len(l.config.Modules))), files: files}, "."
	default:
		const format = "The source %q is neither a local path nor a private module."
		l.refuse(call.at, "Unsupported module source", format, source)
		return
	}
	caller.calls[call.name] = called
	l.load(called, from, dir, call.at)
}

func (l *loader) refuse(at hcl.Range, summary, format string, args ...any) {
	l.diags = l.diags.Append(Problem(at, summary, fmt.Sprintf(format, args...)))
}

// isConfigFile reports whether Terraform would read the file. No path that leads out of the template or into
// Terraform's own directory passes.
func isConfigFile(name string) bool {
	inTemplate := fs.ValidPath(name) && !strings.HasPrefix(name, ".terraform/")
	hidden := strings.HasPrefix(path.Base(name), ".")
	return inTemplate && !hidden && strings.HasSuffix(strings.TrimSuffix(name, ".json"), ".tf")
}

func (m *Module) dataSourceTypes() []item {
	return slices.Concat(m.content.find("data", "*"), m.content.find("check", "*", "data", "*"))
}

// OutputDescription returns the description of an output of the root module.
func (c *Config) OutputDescription(name string) string {
	return c.Modules[0].content.text("output", name, "description")
}

// isComment reports whether a name is the one that JSON templates use for comments.
func isComment(name string) bool { return name == "//" }
