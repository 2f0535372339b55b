package reliability_test

import (
	"regexp"
	"slices"
	"sync/atomic"
	"testing"
)

// minLandedPercent of the faults that a test aims have to land. The rest are aimed at polls that never come, since the
// retries of earlier calls have used up the wait.
const minLandedPercent = 90

// tally keeps a sweep from passing because its faults miss.
type tally struct{ aimed, landed, commands atomic.Int64 }

func newTally(t *testing.T) *tally {
	total := &tally{}
	t.Cleanup(func() {
		aimed, landed := total.aimed.Load(), total.landed.Load()
		t.Logf("%d of %d faults landed, in %d commands", landed, aimed, total.commands.Load())
		if landed*100 < aimed*minLandedPercent {
			t.Errorf("fewer than %d%% of the faults landed", minLandedPercent)
		}
	})
	return total
}

var readOperation = regexp.MustCompile(`^(Get|List|Show)`)

// add counts one injection. Its earliest call has to be hit unless it is a poll, since nothing disturbs the command
// before that.
func (total *tally) add(t *testing.T, in injection, hits []call) {
	if len(in.calls) == 0 {
		return
	}
	total.aimed.Add(int64(len(in.calls)))
	total.landed.Add(int64(len(hits)))
	total.commands.Add(1)
	earliest := in.calls[0]
	mayBePoll := earliest.nth > 1 && readOperation.MatchString(earliest.operation)
	if !mayBePoll && !slices.Contains(hits, earliest) {
		t.Errorf("%s never hit %v", in.name, earliest)
	}
}
