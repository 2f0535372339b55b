package main

import (
	"fmt"
	"slices"
	"strings"
)

// A table is one part of the report.
type table struct {
	title string
	// columns name the figures of each line. Where there are two, their ratio follows.
	columns []string
}

var (
	sideBySide = &table{"Beside the official provider", []string{"This provider", "Official"}}
	alone      = &table{"Work that only this provider does", []string{"Result"}}
	growth     = &table{"At ten times the size", []string{"Smaller", "Larger"}}
)

// A line is one measure of one piece of work.
type line struct {
	table         *table
	work          string
	measure       measure
	first, second figure
	target        target
}

// A pair is the same work done twice: by both providers, or at two sizes.
type pair struct {
	table         *table
	work          string
	first, second sample
}

func (p pair) line(m measure, goal target) line {
	return line{p.table, p.work, m, m.of(p.first), m.of(p.second), goal}
}

func single(work string, s sample, m measure, goal target) line {
	return pair{table: alone, work: work, first: s}.line(m, goal)
}

// growthLines hold time, memory and any other measures to linear growth. In work, %s stands for both sizes.
func growthLines(work string, size int, small, large sample, others ...measure) (lines []line) {
	p := pair{growth, fmt.Sprintf(work, english.Sprintf("%d and %d", tenth(size), size)), small, large}
	for _, m := range append([]measure{wallTime, peakMemory}, others...) {
		lines = append(lines, p.line(m, linear))
	}
	return lines
}

func (l line) ratio() (_ float64, known bool) {
	return l.second.value / l.first.value, l.first.value > 0 && l.second.unit != notMeasured
}

// judge returns the target in words, and whether it was met, which is empty if a figure is missing.
func (l line) judge() (goal, verdict string) {
	ratio, known := l.ratio()
	var met bool
	switch t := l.target; {
	case t.limit > 0:
		goal = "at most " + figure{t.limit, l.measure.unit}.String()
		met, known = l.first.value <= t.limit, l.first.unit != notMeasured
	case t.minRatio > 0:
		goal, met = fmt.Sprintf("at least %gx", t.minRatio), ratio >= t.minRatio
	case t.maxRatio > 0:
		goal, met = fmt.Sprintf("at most %gx", t.maxRatio), ratio <= t.maxRatio
	}
	switch {
	case goal == "" || !known:
		return goal, ""
	case met:
		return goal, "met"
	default:
		return goal, "**missed**"
	}
}

func (l line) figures() []string {
	if len(l.table.columns) == 1 {
		return []string{l.first.String()}
	}
	cells := []string{l.first.String(), l.second.String(), ""}
	if ratio, known := l.ratio(); known {
		cells[2] = fmt.Sprintf("%.2fx", ratio)
	}
	return cells
}

func markdown(lines []line) string {
	var text strings.Builder
	writeCells := func(cells ...[]string) {
		fmt.Fprintf(&text, "| %s |\n", strings.Join(slices.Concat(cells...), " | "))
	}
	for _, table := range []*table{sideBySide, alone, growth} {
		columns := table.columns
		if len(columns) == 2 {
			columns = append(slices.Clone(columns), "Ratio")
		}
		previous := ""
		for _, l := range lines {
			if l.table != table {
				continue
			}
			if previous == "" {
				fmt.Fprintf(&text, "\n### %s\n\n", table.title)
				writeCells([]string{"Work", "Measure"}, columns, []string{"Target", "Verdict"})
				writeCells([]string{"---", "---"}, slices.Repeat([]string{"--:"}, len(columns)), []string{"---", "---"})
			}
			work := l.work
			if work == previous {
				work = ""
			}
			goal, verdict := l.judge()
			writeCells([]string{work, l.measure.name}, l.figures(), []string{goal, verdict})
			previous = l.work
		}
	}
	return text.String()
}
