package content

import (
	"errors"
	"strings"
)

// maxInputErrors keeps a report readable. Terraform's framework also takes quadratic time over many.
const maxInputErrors = 50

var errMoreInputErrors = errors.New("there are more faults, which are shown once these are fixed")

// InputError is a fault in one input of a Source.
type InputError struct {
	Input string
	Err   error
}

func (e InputError) Error() string {
	// A problem in an inline text is located by the input's name already.
	if text := e.Err.Error(); strings.HasPrefix(text, e.Input+":") {
		return text
	}
	return e.Input + ": " + e.Err.Error()
}

// InputErrors lists the faults that were found, so that one run shows many.
type InputErrors []InputError

func (e InputErrors) Error() string {
	lines := make([]string, len(e))
	for i, input := range e {
		lines[i] = input.Error()
	}
	return strings.Join(lines, "\n")
}

func (e InputErrors) full() bool { return len(e) > maxInputErrors }

func (e *InputErrors) add(input string, err error) {
	if err == nil || e.full() {
		return
	}
	if len(*e) == maxInputErrors {
		err = errMoreInputErrors
	}
	*e = append(*e, InputError{Input: input, Err: err})
}

func (e InputErrors) orNil() error {
	if len(e) == 0 {
		return nil
	}
	return e
}
