package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

// report is the results of all experiments.
type report []result

// String is Markdown. Of what RFS has said, it holds only statuses and error codes.
func (r report) String() string {
	var text strings.Builder
	text.WriteString("# What RFS does\n")
	for _, outcome := range r {
		fmt.Fprintf(&text, "\n## %s\n\n", outcome.title)
		if outcome.err != nil {
			fmt.Fprintf(&text, "Not finished: %s.\n\n", describe(outcome.err))
		}
		text.WriteString("| Reading | RFS | Does the provider cope? |\n|---|---|---|\n")
		for _, q := range outcome.questions {
			does, copes := q.verdict(outcome.answerTo(q))
			fmt.Fprintf(&text, "| %s | %s | %s |\n", q.label(), does, copes)
		}
	}
	text.WriteString("\n## Not tried\n\n| Reading | Why |\n|---|---|\n")
	for _, skipped := range unobservable {
		fmt.Fprintf(&text, "| `%s` | %s |\n", skipped.reading, skipped.reason)
	}
	text.WriteString("\n## To make the mock do the same\n\n")
	fmt.Fprintf(&text, "```shell\nrfsmock -readings '%[1]s'\nRFS_MOCK_READINGS='%[1]s' make test\n```\n",
		strings.Join(r.settings(), ","))
	if left := r.leftBehind(); len(left) > 0 {
		fmt.Fprintf(&text, "\n## Left behind, for you to delete\n\n- %s\n", strings.Join(left, "\n- "))
	}
	return text.String()
}

func (r result) answerTo(q question) answer {
	found, answered := r.answers[q.reading]
	if !answered {
		return answer{inconclusive: "the experiment did not get this far"}
	}
	return found
}

func (q question) label() string {
	if q.notInMock {
		return "None"
	}
	return "`" + q.reading + "`"
}

// verdict says what RFS does, and whether the provider copes with that.
func (q question) verdict(found answer) (does, copes string) {
	if found.inconclusive != "" {
		return "Not settled: " + found.inconclusive, ""
	}
	if !found.other {
		return q.likely, "Yes"
	}
	does = "**" + q.other + "**"
	if delay, err := time.ParseDuration(found.value); err == nil {
		does += ", by " + found.value
		if delay > longestTestedDelay {
			return does, "Not known: it is tested with delays of up to " + longestTestedDelay.String()
		}
	}
	if q.limit != "" {
		return does, "**Not fully.** " + q.limit
	}
	return does, "Yes"
}

// longestTestedDelay is how late the reliability tests have the mock show things.
const longestTestedDelay = 20 * time.Second

// settings are the readings under which the mock gives the same answers.
func (r report) settings() (settings []string) {
	for _, outcome := range r {
		for _, q := range outcome.questions {
			if found := outcome.answers[q.reading]; found.other && !q.notInMock {
				settings = append(settings, strings.TrimSuffix(q.reading+"="+found.value, "="))
			}
		}
	}
	return settings
}

func (r report) leftBehind() (objects []string) {
	for _, outcome := range r {
		objects = append(objects, outcome.leftBehind...)
	}
	return objects
}

func (r report) incomplete() bool {
	return slices.ContainsFunc(r, func(outcome result) bool {
		return outcome.err != nil && !errors.Is(outcome.err, errSkipped)
	})
}
