package deploy

import (
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/content"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
)

// StatusCause returns what may be stored of the status message. The held variables are those that it may quote,
// unless a rollback has put others in their place.
func (s *Snapshot) StatusCause() string {
	redactor := content.NewRedactor(s.Template, s.Vars)
	message := redactor.Text(s.StatusMessage)
	rolledBack := s.Status == rfs.RollbackComplete || s.Status == rfs.RollbackFailed
	if rolledBack || !redactor.Complete() {
		return s.Held().Cause(message)
	}
	return message
}

// MayGiveCause reports whether an event may say why something failed. RFS also logs causes as plain LOG events, which
// differ from the one that opens a run in what comes next. The newest event has a zero next.
func MayGiveCause(event, next rfs.Event) bool {
	opensRun := next.Type != "" && next.Type != rfs.EventLog && !isFailure(next)
	mayLogCause := isPlainLog(event) && !opensRun
	return isFailure(event) || mayLogCause
}
