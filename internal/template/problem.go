package template

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
)

// Problem is one error or warning about a template or a tfvars file. It never quotes the value of a variable.
type Problem struct {
	File    string
	Line    int // 0 if it concerns the whole file
	Message string
	// Absent means that a file or a directory is not there, which a later step may mend.
	Absent bool
}

func (p Problem) String() string {
	if p.Line == 0 {
		return p.File + ": " + p.Message
	}
	return fmt.Sprintf("%s:%d: %s", p.File, p.Line, p.Message)
}

// Problems is the error of everything in this package that reads a file.
type Problems []Problem

// maxProblemsShown keeps the message about a thoroughly broken template readable.
const maxProblemsShown = 20

func (ps Problems) Error() string {
	var lines []string
	for _, p := range ps[:min(len(ps), maxProblemsShown)] {
		lines = append(lines, p.String())
	}
	if more := len(ps) - len(lines); more > 0 {
		lines = append(lines, fmt.Sprintf("and %d more", more))
	}
	return strings.Join(lines, "\n")
}

func problemf(file string, line int, format string, args ...any) Problems {
	return Problems{{File: file, Line: line, Message: fmt.Sprintf(format, args...)}}
}

// because notes whether the problems come from something that does not exist.
func (ps Problems) because(err error) Problems {
	for i := range ps {
		ps[i].Absent = errors.Is(err, fs.ErrNotExist)
	}
	return ps
}

// OnlyAbsent reports whether nothing is wrong but that files are not there.
func OnlyAbsent(err error) bool {
	problems, ok := errors.AsType[Problems](err)
	return ok && !slices.ContainsFunc(problems, func(p Problem) bool { return !p.Absent })
}

// asError returns the problems in reading order, or nil if there are none.
func (ps Problems) asError() error {
	if len(ps) == 0 {
		return nil
	}
	return ps.inReadingOrder()
}

func (ps Problems) inReadingOrder() Problems {
	return slices.Compact(slices.SortedFunc(slices.Values(ps), func(a, b Problem) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Message, b.Message))
	}))
}
