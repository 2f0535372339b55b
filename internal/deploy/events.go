package deploy

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
)

const (
	// successMessage opens the last event of a good deployment.
	successMessage = "Apply required resource success"
	// maxCauses keeps an error readable when many resources fail alike.
	maxCauses = 20
)

// Failure is a deployment, rollback or deletion that ended badly.
type Failure struct {
	Status  rfs.StackStatus
	Message string
	// Events are those of this run alone, oldest first.
	Events     []rfs.Event
	Deployment rfs.Deployment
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
		text.WriteString("\n" + indent(cause))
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
		if isFailure(event) || !hasError && event.Type == rfs.EventLog && !isSuccess(event) {
			causes = append(causes, Describe(event))
		}
	}
	message := strings.TrimSpace(f.Message)
	if message != "" && !slices.ContainsFunc(causes, func(cause string) bool { return strings.Contains(cause, message) }) {
		causes = append(causes, message)
	}
	return slices.Compact(causes)
}

// Describe is an event as one message, which starts with the resource that it concerns.
func Describe(event rfs.Event) string {
	message := strings.TrimSpace(event.Message)
	if address := event.Address(); address != "" && !strings.Contains(message, address) {
		return address + ": " + message
	}
	return message
}

func isFailure(event rfs.Event) bool {
	return event.Type == rfs.EventError || strings.HasSuffix(string(event.Type), "_FAILED")
}

func isSuccess(event rfs.Event) bool {
	return event.Type == rfs.EventLog && strings.HasPrefix(event.Message, successMessage)
}

func hasSucceeded(events []rfs.Event) bool { return slices.ContainsFunc(events, isSuccess) }
func hasFailed(events []rfs.Event) bool    { return slices.ContainsFunc(events, isFailure) }

// eventsOf returns what a run has logged so far, oldest first.
func (s *Stack) eventsOf(ctx context.Context, d *deployment) ([]rfs.Event, error) {
	if d.accepted.ID == "" {
		return s.eventsSince(ctx, d.before.UpdatedAt)
	}
	events, err := rfs.Collect(s.Client.StackEvents(ctx, s.Ref, d.accepted.ID))
	if errors.Is(err, rfs.ErrNotFound) {
		return nil, nil // A fresh id may not be known yet.
	}
	slices.Reverse(events)
	return events, err
}

// eventsSince returns the latest run's events, as nearly as times in whole seconds can tell, oldest first.
func (s *Stack) eventsSince(ctx context.Context, since time.Time) ([]rfs.Event, error) {
	var events []rfs.Event
	for event, err := range s.Client.StackEvents(ctx, s.Ref, "") {
		if err != nil {
			return nil, err
		}
		if event.Time.Before(since) || isSuccess(event) && event.Time.Equal(since) {
			break
		}
		events = append(events, event)
	}
	slices.Reverse(events)
	return events, nil
}

// streamProgress passes a run's events to s.Progress until stop is called, which passes the rest.
func (s *Stack) streamProgress(ctx context.Context, d *deployment) (stop func()) {
	if s.Progress == nil {
		return func() {}
	}
	shown := 0
	show := func(ctx context.Context) (done bool, err error) {
		events, err := s.eventsOf(ctx, d)
		for ; shown < len(events); shown++ {
			s.Progress(d.redactor.Event(events[shown]))
		}
		return false, err
	}
	polling, cancel := context.WithCancel(ctx)
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		_ = s.Client.Wait(polling, show) // Progress is a courtesy: losing it fails no deployment.
	}()
	return func() {
		cancel()
		<-stopped
		_, _ = show(ctx)
	}
}

// indent sets off the service's text, and keeps Terraform from rewrapping it.
func indent(text string) string {
	return "  " + strings.ReplaceAll(strings.TrimSpace(text), "\n", "\n    ")
}
