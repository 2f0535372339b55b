package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/cloud"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
)

// experiments answer every question that the probe can.
var experiments = []experiment{
	contentExperiment, settingsExperiment, deploymentExperiment, failureExperiment, failedDeletionExperiment,
	libraryExperiment, stackSetExperiment, instanceExperiment,
}

// An experiment makes objects of its own, and answers some questions with them.
type experiment struct {
	title     string
	questions []question
	run       func(*trial)
}

// A question is something that RFS leaves open.
type question struct {
	// reading names the switch of the mock that plays the less likely answer, unless notInMock.
	reading   string
	notInMock bool
	// likely and other say what RFS does under each answer.
	likely, other string
	// limit says how the provider falls short under the other answer. It is empty if the provider copes.
	limit string
}

// An answer is what a trial found. The zero value is the likely one.
type answer struct {
	other bool
	// value goes with the other answer of a reading that is no mere switch.
	value string
	// inconclusive says why there is no answer.
	inconclusive string
}

// laboratory is where the experiments take place.
type laboratory struct {
	session         *cloud.Session
	account, prefix string

	administrationAgency, managedAgency string
}

// A trial is one run of an experiment. After its first error it sends nothing more, and takes no further answer.
type trial struct {
	laboratory

	ctx     context.Context
	err     error
	answers map[string]answer
	made    []object
}

// An object is something that a trial has made, or may have.
type object struct {
	description string
	// remove takes a step towards deleting it, and reports whether it is gone.
	remove func(*trial) bool
}

// result is how an experiment went.
type result struct {
	experiment

	answers    map[string]answer
	err        error
	leftBehind []string
}

const (
	// trialTimeout allows for the queue of RFS, and cleanupTimeout for a deployment that is still under way.
	trialTimeout, cleanupTimeout = time.Hour, 20 * time.Minute
	// pollGap is also the precision with which delays are measured, and enough to move a time of RFS.
	pollGap = time.Second
)

// errSkipped ends a trial that lacks what it needs.
var errSkipped = errors.New("skipped")

// conduct runs an experiment and deletes what that made, even if ctx has ended.
func (l laboratory) conduct(ctx context.Context, e experiment) result {
	limited, cancel := context.WithTimeout(ctx, trialTimeout)
	defer cancel()
	t := &trial{laboratory: l, ctx: limited, answers: map[string]answer{}}
	e.run(t)
	outcome := result{experiment: e, answers: t.answers, err: t.err}
	for _, made := range slices.Backward(t.made) {
		if err := l.cleanUp(ctx, made); err != nil {
			outcome.leftBehind = append(outcome.leftBehind, fmt.Sprintf("%s: %s", made.description, describe(err)))
		}
	}
	return outcome
}

func (l laboratory) cleanUp(ctx context.Context, made object) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cleanupTimeout)
	defer cancel()
	for {
		t := &trial{laboratory: l, ctx: ctx}
		t.await(func() bool { return made.remove(t) })
		mayPass := errors.Is(t.err, cloud.ErrTransient) || errors.Is(t.err, cloud.ErrReplyLost)
		if !mayPass || rfs.Pause(ctx, pollGap) != nil {
			return t.err
		}
	}
}

// stopped reports whether the trial has failed or was interrupted.
func (t *trial) stopped() bool {
	t.fail(t.ctx.Err())
	return t.err != nil
}

// fail keeps the trial's first error. It ignores nil.
func (t *trial) fail(err error) { t.err = cmp.Or(t.err, err) }

// expect ends the trial if what it builds on does not hold. The report shows the text.
func (t *trial) expect(holds bool, otherwise string) {
	if !holds {
		t.fail(printableError(otherwise))
	}
}

// A printableError is in the probe's own words, and so holds nothing of the account.
type printableError string

func (e printableError) Error() string { return string(e) }

func (t *trial) record(reading string, found answer) {
	if t.err == nil {
		t.answers[reading] = found
	}
}

// find records whether RFS gives the other answer.
func (t *trial) find(reading string, other bool) { t.record(reading, answer{other: other}) }

func (t *trial) findDelay(reading string, delay time.Duration) {
	t.record(reading, answer{other: delay > 0, value: delay.String()})
}

func (t *trial) cannotTell(reading, why string) { t.record(reading, answer{inconclusive: why}) }

func (t *trial) pause() {
	if t.err == nil {
		t.fail(rfs.Pause(t.ctx, pollGap))
	}
}

// await polls until done, or until the trial has failed.
func (t *trial) await(done func() bool) {
	for !done() && t.err == nil {
		t.pause()
	}
}

// delays measures how long each of some things takes to show. One that shows at the first look has no delay.
func (t *trial) delays(shows ...func() bool) []time.Duration {
	start, delays, shown := time.Now(), make([]time.Duration, len(shows)), make([]bool, len(shows))
	var waited time.Duration
	for t.err == nil {
		for i, show := range shows {
			if !shown[i] {
				shown[i], delays[i] = show(), waited
			}
		}
		if !slices.Contains(shown, false) {
			break
		}
		t.pause()
		waited = time.Since(start).Round(pollGap)
	}
	return delays
}
