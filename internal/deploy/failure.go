package deploy

import (
	"fmt"
	"slices"
	"strings"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/content"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
)

// maxCauses keeps an error readable when many resources fail alike.
const maxCauses = 20

// Failure is a deployment, rollback or deletion that ended badly.
type Failure struct {
	Status  rfs.StackStatus
	Message string
	// Events are those of this run alone, oldest first.
	Events     []rfs.Event
	Deployment rfs.Deployment

	redactor content.Redactor
}

func (f *Failure) Error() string {
	var text strings.Builder
	switch f.Status {
	case rfs.RollbackComplete:
		text.WriteString("the deployment failed and was rolled back")
	case rfs.RollbackFailed:
		text.WriteString("the deployment failed, and so did its rollback")
	case rfs.DeletionFailed:
		text.WriteString("the deletion failed")
	default:
		text.WriteString("the deployment failed")
	}
	fmt.Fprintf(&text, " (%s).\n", f.Status)
	causes := f.causes()
	for _, cause := range causes[:min(len(causes), maxCauses)] {
		text.WriteString("\n" + indent(f.redactor.Message(cause)))
	}
	if len(causes) > maxCauses {
		fmt.Fprintf(&text, "\n  and %d more, which the rfs_stack_events data source lists", len(causes)-maxCauses)
	}
	if f.Deployment.ID != "" {
		fmt.Fprintf(&text, "\n\n  deployment id %s\n  request id %s", f.Deployment.ID, f.Deployment.RequestID)
	}
	return text.String()
}

// causes lists the events that report an error. Where there is none, the cause is in the log.
func (f *Failure) causes() []string {
	hasError := slices.ContainsFunc(f.Events, func(event rfs.Event) bool { return event.Type == rfs.EventError })
	var causes []string
	for _, event := range f.Events {
		mayLogCause := !hasError && isPlainLog(event)
		if isFailure(event) || mayLogCause {
			causes = append(causes, Describe(event))
		}
	}
	if rest := linesMissingFrom(strings.Join(causes, "\n"), f.Message); rest != "" {
		causes = append(causes, rest)
	}
	return slices.Compact(causes)
}

// linesMissingFrom returns what a status message adds to the events. It often just repeats them, one after another.
func linesMissingFrom(events, message string) string {
	var missing strings.Builder
	for line := range strings.Lines(message) {
		if !strings.Contains(events, strings.TrimPrefix(strings.TrimSpace(line), "Error: ")) {
			missing.WriteString(line)
		}
	}
	return strings.TrimSpace(missing.String())
}

// indent sets off the service's text, and keeps Terraform from rewrapping it.
func indent(text string) string {
	return "  " + strings.ReplaceAll(strings.TrimSpace(text), "\n", "\n    ")
}
