package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// warning is a diagnostic in the output of "terraform plan -json".
type warning struct {
	Severity, Summary, Detail, Address string
}

func parseLog(data []byte) (warnings []warning, err error) {
	const notALog = `this is not all that "terraform plan -json" prints, in UTF-8`
	complete := false
	for decoder := json.NewDecoder(bytes.NewReader(data)); decoder.More(); {
		var message struct {
			Type       string
			Diagnostic warning
		}
		if err := decoder.Decode(&message); err != nil {
			return nil, fmt.Errorf("%s: %w", notALog, err)
		}
		switch message.Diagnostic.Severity {
		case "error":
			return nil, fmt.Errorf("the plan has failed: %q", message.Diagnostic.Summary)
		case "warning":
			warnings = append(warnings, message.Diagnostic)
		}
		complete = complete || message.Type == "change_summary"
	}
	if !complete {
		return nil, errors.New(notALog)
	}
	return warnings, nil
}

// concerns reports whether a warning is about a stack. Terraform gives no address for a resource that is no longer
// configured, so such a warning is matched by the stack's name.
func (w warning) concerns(s stack) bool {
	if w.Address != "" {
		return w.Address == s.address
	}
	noun := "stack "
	if s.resourceType == stackSetType {
		noun = "stack set "
	}
	names := func(name string) bool { return strings.Contains(w.Summary, noun+strconv.Quote(name)) }
	return s.resourceType != executionPlanType && (names(s.Before.Name) || names(s.After.Name))
}
