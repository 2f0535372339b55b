package rfs

// Gone is RFS's word that an object, of the kind that it names, does not exist. Only the call that reads the object's
// own metadata can give it: any other call's 404 may be about a part of the object, and is a plain ErrNotFound.
type Gone string

// The objects that can be gone.
const (
	StackGone           Gone = "stack"
	PlanGone            Gone = "execution plan"
	StackSetGone        Gone = "stack set"
	TemplateGone        Gone = "template"
	HookGone            Gone = "private hook"
	ModuleGone          Gone = "private module"
	ModuleVersionGone   Gone = "module version"
	ProviderGone        Gone = "private provider"
	ProviderVersionGone Gone = "provider version"
)

func (g Gone) Error() string { return "the " + string(g) + " does not exist" }

// Is makes every Gone an ErrNotFound.
func (Gone) Is(target error) bool { return target == ErrNotFound }

var goneByOperation = map[string]Gone{
	"GetStackMetadata":                   StackGone,
	"GetExecutionPlanMetadata":           PlanGone,
	"ShowStackSetMetadata":               StackSetGone,
	"ShowTemplateMetadata":               TemplateGone,
	"ShowPrivateHookMetadata":            HookGone,
	"ShowPrivateModuleMetadata":          ModuleGone,
	"ShowPrivateModuleVersionMetadata":   ModuleVersionGone,
	"ShowPrivateProviderMetadata":        ProviderGone,
	"ShowPrivateProviderVersionMetadata": ProviderVersionGone,
}

// notFound is the meaning of the service's 404 for an operation.
func notFound(operation string) error {
	if gone, readsMetadata := goneByOperation[operation]; readsMetadata {
		return gone
	}
	return ErrNotFound
}
