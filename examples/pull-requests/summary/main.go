// Command summary turns a Terraform plan into one Markdown summary of what changes inside its RFS stacks.
// It needs only Go's standard library, so this directory can be copied into any repository.
//
//	terraform plan -out=tfplan -json > plan.log
//	terraform show -json tfplan > plan.json
//	summary plan.json plan.log > summary.md
//
// The log is optional. Only the log names the resources of a destroy, a rename or a forecast.
package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
)

const usage = `give the output of "terraform show -json", and optionally that of "terraform plan -json"`

func main() {
	markdown, err := run(os.Args[1:])
	if err == nil {
		_, err = fmt.Print(markdown)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "summary:", err)
		os.Exit(1)
	}
}

func run(files []string) (string, error) {
	if len(files) < 1 || len(files) > 2 {
		return "", errors.New(usage)
	}
	planned, err := readFile(files[0], parsePlan)
	if err != nil {
		return "", err
	}
	var warnings []warning
	if len(files) == 2 {
		if warnings, err = readFile(files[1], parseLog); err != nil {
			return "", err
		}
	}
	return summarize(planned, warnings), nil
}

func readFile[T any](name string, parse func([]byte) (T, error)) (parsed T, err error) {
	data, err := os.ReadFile(name)
	if err != nil {
		return parsed, err
	}
	if parsed, err = parse(bytes.TrimPrefix(data, []byte("\ufeff"))); err != nil {
		return parsed, fmt.Errorf("%s: %w", name, err)
	}
	return parsed, nil
}
