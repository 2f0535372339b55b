package main

import (
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock"
)

func at(milliseconds int) time.Time {
	return time.Date(2027, 1, 1, 0, 0, 0, milliseconds*int(time.Millisecond), time.UTC)
}

func TestMeasuresTakeTheServiceOutOfTheWallTime(t *testing.T) {
	s := sample{
		wall: 9 * time.Second,
		runs: []rfsmock.Run{
			{Kind: rfsmock.Planning, Stack: "a", Started: at(0), Ended: at(500)},
			{Kind: rfsmock.Deployment, Stack: "a", Started: at(1000), Ended: at(4000)},
			{Kind: rfsmock.Deployment, Stack: "b", Started: at(1500), Ended: at(5500)},
		},
		output: `{"type":"apply_complete","@timestamp":"2027-01-01T00:00:04.4Z",` +
			`"hook":{"resource":{"resource_name":"a","resource_key":0}}}
{"type":"apply_complete","@timestamp":"2027-01-01T00:00:05.6Z",` +
			`"hook":{"resource":{"resource_name":"b","resource_key":0}}}
{"type":"change_summary","@timestamp":"2027-01-01T00:00:09Z"}
`,
	}
	// Four requests start the runs, four are polls, and four read the results.
	for _, sent := range []int{1000, 1100, 1200, 1300, 2000, 2400, 2800, 3000, 4100, 4200, 4300, 4400} {
		s.requests = append(s.requests, rfsmock.Request{Time: at(sent)})
	}
	var got []string
	for _, m := range []measure{addedInTurn, addedAtOnce, lateness, pollingRate, requests} {
		got = append(got, m.of(s).String())
	}
	if diff := cmp.Diff([]string{"1.50 s", "5.00 s", "0.40 s", "3", "12"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestReportJudgesOnlyWhatWasMeasured(t *testing.T) {
	quick, slow := sample{wall: time.Second, peakMemory: 40 << 20}, sample{wall: 12 * time.Second, peakMemory: 60 << 20}
	compared := pair{sideBySide, "Plan", quick, slow}
	got := markdown(append(growthLines("Read %s items", 10_000, quick, slow),
		compared.line(wallTime, timesLess(4)),
		compared.line(peakMemory, timesLess(2)),
		pair{sideBySide, "Plan without a peer", quick, sample{}}.line(wallTime, timesLess(4)),
		single("Update", slow, wallTime, atMost(1)),
		single("Update", slow, pollingRate, atMost(4)),
	))
	want := `
### Beside the official provider

| Work | Measure | This provider | Official | Ratio | Target | Verdict |
| --- | --- | --: | --: | --: | --- | --- |
| Plan | time | 1.00 s | 12.0 s | 12.00x | at least 4x | met |
|  | peak memory | 40 MiB | 60 MiB | 1.50x | at least 2x | **missed** |
| Plan without a peer | time | 1.00 s |  |  | at least 4x |  |

### Work that only this provider does

| Work | Measure | Result | Target | Verdict |
| --- | --- | --: | --- | --- |
| Update | time | 12.0 s | at most 1.00 s | **missed** |
|  | polls a second |  | at most 4 |  |

### At ten times the size

| Work | Measure | Smaller | Larger | Ratio | Target | Verdict |
| --- | --- | --: | --: | --: | --- | --- |
| Read 1,000 and 10,000 items | time | 1.00 s | 12.0 s | 12.00x | at most 10x | **missed** |
|  | peak memory | 40 MiB | 60 MiB | 1.50x | at most 10x | met |
`
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestUnknownRowIsRefusedWithTheKnownOnes(t *testing.T) {
	if rows, err := selectRows("plan, chain"); err != nil || len(rows) != 2 || rows[1].name != "chain" {
		t.Errorf("selected %v, %v", rows, err)
	}
	_, err := selectRows("plan,chian")
	if err == nil || !strings.Contains(err.Error(), `"chian"; the rows are binary, validate`) {
		t.Errorf("got %v", err)
	}
}
