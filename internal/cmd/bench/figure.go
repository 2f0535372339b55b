package main

import (
	"fmt"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

type unit int

const (
	notMeasured unit = iota
	seconds
	count
	byteSize
	mebibytes // its value is in bytes too
)

// A figure is a measured value, of which less is better.
type figure struct {
	value float64
	unit  unit
}

// english writes numbers with a comma between thousands.
var english = message.NewPrinter(language.English)

func (f figure) String() string {
	switch {
	case f.unit == notMeasured:
		return ""
	case f.unit == seconds && f.value < 10:
		return fmt.Sprintf("%.2f s", f.value)
	case f.unit == seconds:
		return fmt.Sprintf("%.1f s", f.value)
	case f.unit == count:
		return english.Sprintf("%.0f", f.value)
	case f.unit == mebibytes:
		return english.Sprintf("%.0f MiB", f.value/(1<<20))
	case f.value < 1e6:
		return fmt.Sprintf("%.1f kB", f.value/1e3)
	default:
		return fmt.Sprintf("%.1f MB", f.value/1e6)
	}
}

// A target is what a line's first figure, or the ratio of its second to its first, should be. The zero value is none.
type target struct {
	limit              float64
	minRatio, maxRatio float64
}

var (
	noTarget = target{}
	// linear is for ten times the work.
	linear = target{maxRatio: 10}
)

func atMost(limit float64) target    { return target{limit: limit} }
func timesLess(ratio float64) target { return target{minRatio: ratio} }
