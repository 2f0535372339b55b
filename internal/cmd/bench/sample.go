package main

import (
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock"
)

// A sample is all that was seen of one command. The zero value is one that did not run.
type sample struct {
	wall       time.Duration
	peakMemory int64
	output     string
	requests   []rfsmock.Request
	runs       []rfsmock.Run // that the command started
}

// A measure draws one figure from a sample.
type measure struct {
	name  string
	unit  unit
	value func(sample) float64
}

// of takes 0 to mean that there was nothing to measure, which must not pass for a good result.
func (m measure) of(s sample) figure {
	if value := m.value(s); value > 0 {
		return figure{value, m.unit}
	}
	return figure{}
}

var (
	wallTime   = measure{"time", seconds, func(s sample) float64 { return s.wall.Seconds() }}
	peakMemory = measure{"peak memory", mebibytes, func(s sample) float64 { return float64(s.peakMemory) }}
	requests   = measure{"requests", count, func(s sample) float64 { return float64(len(s.requests)) }}
	received   = measure{"received", byteSize, sample.bytesReceived}
	// addedInTurn and addedAtOnce are the wall time less the service's own, for runs that must follow one another and
	// for runs that could all start together.
	addedInTurn = measure{
		"added time", seconds, func(s sample) float64 { return (s.wall - s.totalRunTime()).Seconds() },
	}
	addedAtOnce = measure{"added time", seconds, func(s sample) float64 { return (s.wall - s.longestRun()).Seconds() }}
	lateness    = measure{"latest notice", seconds, func(s sample) float64 { return s.latestNotice().Seconds() }}
	pollingRate = measure{"polls a second", count, sample.busiestSecond}
)

// calls counts the requests of some operations.
func calls(name string, operations ...string) measure {
	return measure{name, count, func(s sample) (n float64) {
		for _, request := range s.requests {
			if slices.Contains(operations, request.Operation) {
				n++
			}
		}
		return n
	}}
}

func (s sample) bytesReceived() (total float64) {
	for _, request := range s.requests {
		total += float64(request.BytesSent)
	}
	return total
}

func (s sample) totalRunTime() (total time.Duration) {
	for _, run := range s.runs {
		total += run.Ended.Sub(run.Started)
	}
	return total
}

func (s sample) longestRun() (longest time.Duration) {
	for _, run := range s.runs {
		longest = max(longest, run.Ended.Sub(run.Started))
	}
	return longest
}

// latestNotice is the longest time from the end of a stack's last run until Terraform, run with -json, reported the
// resource with that key complete. It includes the reading of outputs.
func (s sample) latestNotice() (latest time.Duration) {
	ended := map[string]time.Time{}
	for _, run := range s.runs {
		ended[run.Stack] = run.Ended
	}
	for text := range strings.Lines(s.output) {
		var message struct {
			Type string
			Time time.Time `json:"@timestamp"`
			Hook struct {
				Resource struct {
					Label string `json:"resource_name"`
					Index int    `json:"resource_key"`
				}
			}
		}
		if json.Unmarshal([]byte(text), &message) == nil && message.Type == "apply_complete" {
			stack := stackAt(message.Hook.Resource.Label, message.Hook.Resource.Index)
			latest = max(latest, message.Time.Sub(ended[stack]))
		}
	}
	return latest
}

// busiestSecond is the most requests in any second while every stack was being changed, when they are all polls.
func (s sample) busiestSecond() float64 {
	var from, until time.Time
	isPlanning := func(run rfsmock.Run) bool { return run.Kind == rfsmock.Planning }
	changes := slices.DeleteFunc(slices.Clone(s.runs), isPlanning)
	for i, run := range changes {
		if run.Started.After(from) {
			from = run.Started
		}
		if i == 0 || run.Ended.Before(until) {
			until = run.Ended
		}
	}
	var second []time.Time
	busiest := 0
	for _, request := range s.requests {
		if request.Time.After(from) && request.Time.Before(until) {
			isOlder := func(t time.Time) bool { return request.Time.Sub(t) >= time.Second }
			second = slices.DeleteFunc(append(second, request.Time), isOlder)
			busiest = max(busiest, len(second))
		}
	}
	return float64(busiest)
}
