package deploy

import (
	"slices"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/template"
)

// Withheld stands for the cause of a failure that cannot be shown to be free of secrets. A cloud service may quote the
// value that it refuses, and RFS keeps that message for longer than the value by which it could be recognised.
const Withheld = "(withheld, because it may quote a sensitive variable)"

// Redactor hides the stack's variables, except those that its template declares as not sensitive.
func (s *Snapshot) Redactor() Redactor {
	redactor := RedactorFor(s.Template, s.Vars)
	// After a failure, resources may hold the secrets of another deployment than the one that RFS shows.
	redactor.incomplete = redactor.incomplete || s.Status.Failed() && s.hasSecrets()
	return redactor
}

func (s *Snapshot) hasSecrets() bool {
	if s.Template == nil {
		return s.TemplateSHA256 != ""
	}
	return len(s.Vars.Encrypted) > 0 || slices.ContainsFunc(s.Template.Variables(), func(v template.Variable) bool { return v.Sensitive })
}

// Cause returns what may be stored of a message about a failure of any deployment, once the Redactor has seen it.
func (s *Snapshot) Cause(message string) string {
	if message != "" && s.hasSecrets() {
		return Withheld
	}
	return message
}

// StatusCause returns what may be stored of the status message. Unless there was a rollback, it goes with the variables.
func (s *Snapshot) StatusCause() string {
	redactor := RedactorFor(s.Template, s.Vars)
	message := redactor.Text(s.StatusMessage)
	if redactor.incomplete || s.Status == rfs.RollbackComplete || s.Status == rfs.RollbackFailed {
		return s.Cause(message)
	}
	return message
}

// MayGiveCause reports whether an event may say why something failed. RFS also logs causes as plain LOG events, which
// differ from the one that opens a run in what comes next. The newest event has a zero next.
func MayGiveCause(event, next rfs.Event) bool {
	opensRun := next.Type != "" && next.Type != rfs.EventLog && !isFailure(next)
	return isFailure(event) || event.Type == rfs.EventLog && !isSuccess(event) && !opensRun
}
