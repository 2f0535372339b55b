package template

import (
	"encoding/json"
	"io/fs"
	"net/url"
	"path"
	"regexp"
	"strings"

	"github.com/hashicorp/go-version"
)

const (
	vendorDir    = ".terraform/modules/"
	manifestPath = vendorDir + "modules.json"
)

// installedModule is what "terraform get" has recorded of one module call.
type installedModule struct {
	Key     string `json:"Key"` // the names of the calls that lead to it, joined by dots
	Source  string `json:"Source"`
	Version string `json:"Version"`
	Dir     string `json:"Dir"`
}

// readManifest takes a manifest that cannot be read for an empty one: the same command mends both.
func (l *loader) readManifest() map[string]installedModule {
	var manifest struct {
		Modules []installedModule `json:"Modules"`
	}
	if text, err := l.tree.read(manifestPath, MaxBytes); err == nil {
		_ = json.Unmarshal([]byte(text), &manifest)
	}
	installed := map[string]installedModule{}
	for _, m := range manifest.Modules {
		installed[m.Key] = m
	}
	return installed
}

// vendored returns the directory that holds the copy of a remote module.
func (l *loader) vendored(key string, call moduleCall) (string, Problems) {
	installed, found := l.manifest()[key]
	dir := path.Clean(strings.ReplaceAll(installed.Dir, `\`, "/"))
	names, _ := l.tree.list(dir, isConfig)
	var problem string
	switch {
	case !found || !strings.HasPrefix(dir, vendorDir) || len(names) == 0:
		problem = "has not been downloaded"
	case plainSource(installed.Source) != plainSource(call.source):
		problem = "was downloaded from another source"
	case !satisfies(installed.Version, call.version):
		problem = "was downloaded in version " + installed.Version + ", which the constraint excludes"
	default:
		return dir, nil
	}
	return "", call.problemf("is remote, and %s; run: terraform -chdir=%q get", problem, l.name).because(fs.ErrNotExist)
}

// sourceDecoration is what Terraform adds to an address before it records it.
var sourceDecoration = regexp.MustCompile(`^(\w+::)?(\w+://)?(git@)?(registry\.(terraform\.io|opentofu\.org)/)?`)

// plainSource gives one spelling to a module's address and to Terraform's record of it.
func plainSource(source string) string {
	address, rawQuery, _ := strings.Cut(source, "?")
	address = sourceDecoration.ReplaceAllString(address, "")
	address = strings.NewReplacer(":", "/", ".git/", "/").Replace(address + "/")
	query, _ := url.ParseQuery(rawQuery) // yields what is well formed
	return strings.ToLower(path.Clean(address)) + "?" + query.Encode()
}

func satisfies(installed, constraint string) bool {
	if constraint == "" {
		return true
	}
	have, versionErr := version.NewVersion(installed)
	want, constraintErr := version.NewConstraint(constraint)
	return versionErr == nil && constraintErr == nil && want.Check(have)
}
