package deploy

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
)

// A good deployment ends with Terraform's summary and then a log line of RFS's own. Either is enough to know it by.
const summaryMessage, successMessage = "Apply complete", "Apply required resource success"

// The events of a run are first read after firstEventsPause, and then after each eventsPause.
const firstEventsPause, eventsPause = 5 * time.Second, 30 * time.Second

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

// isPlainLog reports whether an event is a log line other than the one that announces success.
func isPlainLog(event rfs.Event) bool { return event.Type == rfs.EventLog && !isSuccess(event) }

func isSummary(event rfs.Event) bool {
	return event.Type == rfs.EventSummary && strings.HasPrefix(event.Message, summaryMessage)
}

// successesIn counts the runs that came to a good end. A rollback may count as one.
func successesIn(events []rfs.Event) int {
	var lines, summaries int
	for _, event := range events {
		switch {
		case isSuccess(event):
			lines++
		case isSummary(event):
			summaries++
		}
	}
	return max(lines, summaries)
}

// succeededBy reports whether the deployment's events show that it succeeded. A rollback has a summary too.
func (d *deployment) succeededBy(events []rfs.Event) bool {
	hasOwnSummary := slices.ContainsFunc(events, isSummary) && !d.before.Settings.AutoRollback
	return slices.ContainsFunc(events, isSuccess) || hasOwnSummary
}

func hasFailed(events []rfs.Event) bool { return slices.ContainsFunc(events, isFailure) }

// eventsOf returns what a run has logged so far, oldest first.
func (s *Stack) eventsOf(ctx context.Context, d *deployment) ([]rfs.Event, error) {
	if d.replyLost() {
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
		// Within the second of since, only the end of the earlier run shows where the latest begins.
		sameSecond := event.Time.Equal(since)
		if event.Time.Before(since) || sameSecond && isSuccess(event) {
			break
		}
		if sameSecond && isSummary(event) {
			// The event after a summary announces success as well, though RFS has worded it differently.
			events = events[:max(len(events)-1, 0)]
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
	show := func(ctx context.Context) {
		events, _ := s.eventsOf(ctx, d) // Progress is a courtesy: losing it fails no deployment.
		for ; shown < len(events); shown++ {
			s.Progress(d.redactor.Event(events[shown]))
		}
	}
	polling, cancel := context.WithCancel(ctx)
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		for pause := firstEventsPause; rfs.Pause(polling, pause) == nil; pause = eventsPause {
			if s.Client.AwaitTurn(polling) == nil {
				show(polling)
			}
		}
	}()
	return func() {
		cancel()
		<-stopped
		show(ctx)
	}
}
