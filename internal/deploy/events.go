package deploy

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
)

// successMessage opens the last event of a good deployment.
const successMessage = "Apply required resource success"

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
