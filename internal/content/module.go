package content

import "github.com/huaweicloud-rfs/terraform-provider-rfs/internal/template"

// LoadModule reads and checks the directory of a private module.
func LoadModule(dir string, asWritten bool) (*template.Template, error) {
	module, err := readDir(dir, asWritten)
	if err != nil {
		return nil, err
	}
	if !asWritten {
		module = module.Port(template.NoArguments)
	}
	return module, module.Check()
}

// PortModuleZip checks the zip of a private module. It returns nil if RFS is to take the zip as it is. That holds too
// for one that cannot be read as a template, since RFS does not parse a module, nor demand a file at the root.
func PortModuleZip(name string, data []byte, asWritten bool) (*template.Template, error) {
	if err := template.CheckModuleZip(name, data); err != nil || asWritten {
		return nil, err
	}
	module, err := template.Decode(name, data)
	if err != nil || module.Check() != nil {
		return nil, nil //nolint:nilerr // as documented
	}
	module = module.Port(template.NoArguments)
	if err := module.Check(); err != nil || !module.IsRewritten() {
		return nil, err
	}
	return module, nil
}
