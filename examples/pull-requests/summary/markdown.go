package main

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// summarize puts first what destroys something, in case the summary is cut short.
func summarize(p plan, warnings []warning) string {
	var destructive, rest []string
	unlisted := 0
	for _, s := range p.stacks {
		if s.destroys() {
			destructive = append(destructive, section(s, warnings))
		} else {
			rest = append(rest, section(s, warnings))
		}
		if s.unlisted() {
			unlisted++
		}
	}
	totals := fmt.Sprintf("- Stacks and stack sets that change: %d\n"+
		"- Of those, with resources to delete or replace: **%d**\n"+
		"- Of those, with changes that are not certain until apply: %d\n"+
		"- Other resources that change, which only the plan shows: %d",
		len(p.stacks), len(destructive), unlisted, p.others)
	paragraphs := slices.Concat([]string{"## Changes inside RFS stacks", totals}, destructive, rest)
	return strings.Join(paragraphs, "\n\n") + "\n"
}

func section(s stack, warnings []warning) string {
	parts := append([]string{"### " + codeSpan(s.address)}, explain(s)...)
	if lines := changeLines(s.After.Changes); len(lines) > 0 {
		parts = append(parts, codeBlock(lines))
	}
	for _, w := range warnings {
		if !w.concerns(s) {
			continue
		}
		// The warning of a stack set groups the changes by instance, and makes sense only as a whole.
		detail := w.Detail
		if s.resourceType != stackSetType {
			detail = withoutListed(detail, s.After.Changes)
		}
		if detail != "" {
			parts = append(parts, codeBlock(strings.Split(w.Summary+"\n\n"+detail, "\n")))
		}
	}
	return strings.Join(parts, "\n\n")
}

// explain says what the saved plan alone can tell.
func explain(s stack) []string {
	sentences := []string{explainRemoval(s), explainCreation(s), explainResources(s)}
	return slices.DeleteFunc(sentences, func(sentence string) bool { return sentence == "" })
}

func explainRemoval(s stack) string {
	switch {
	case s.does("forget"):
		return "It leaves Terraform's state, and stays in RFS."
	case s.does("delete") && s.Before.Retain:
		return "It is deleted, and its resources are kept."
	case s.does("delete"):
		return "**It is destroyed, with everything in it.**"
	}
	return ""
}

func explainCreation(s stack) string {
	switch {
	case s.does("create") && s.does("delete"):
		return "A new one takes its place."
	case s.does("create"):
		return "It is new."
	}
	return ""
}

func explainResources(s stack) string {
	switch {
	case s.unlisted() && s.Unknown.ReceiptID:
		return "**Its deployment may delete or replace resources.** Only the plan's log has the forecast."
	case s.unlisted() && s.mayDestroyUnlisted():
		return "**Its rollout may delete or replace resources.** The saved plan does not list them."
	case s.unlisted() && s.does("create"):
		return "The saved plan does not list what it will hold."
	case s.unlisted():
		return "**The saved plan has no preview of its deployment.**"
	case !s.does("update"):
		return ""
	case s.resourceType == stackSetType:
		return "The stack set is updated. An update of a resource in it may turn out to be a replacement."
	case len(s.After.Changes) == 0:
		return "No resource in it changes."
	case s.destroys():
		return "**Its deployment deletes or replaces resources.**"
	}
	return ""
}

// symbols are those of the provider's warnings.
var symbols = map[string]string{"create": "  +", "update": "  ~", "replace": "-/+", "delete": "  -", "import": " <="}

func (c change) headline() string {
	return cmp.Or(symbols[c.Action], "  ? "+c.Action) + " " + c.Address
}

func changeLines(changes []change) []string {
	var destructive, rest []string
	for _, c := range changes {
		if c.destroys() {
			destructive = append(destructive, c.lines()...)
		} else {
			rest = append(rest, c.lines()...)
		}
	}
	return append(destructive, rest...)
}

func (c change) lines() []string {
	var names []string
	for _, attribute := range c.Attributes {
		if name, isName := attribute.(string); isName {
			names = append(names, name)
		}
	}
	lines := []string{c.headline()}
	if len(names) > 0 {
		lines[0] += " (" + strings.Join(names, ", ") + ")"
	}
	valued := slices.AppendSeq(slices.Collect(maps.Keys(c.Before)), maps.Keys(c.After))
	slices.Sort(valued)
	for _, name := range slices.Compact(valued) {
		before, after := valueIn(c.Before, name), valueIn(c.After, name)
		lines = append(lines, fmt.Sprintf("        %s = %s -> %s", name, before, after))
	}
	if len(c.Instances) > 0 {
		lines = append(lines, "        in "+c.places())
	}
	return lines
}

func valueIn(values map[string]string, name string) string {
	if value, isSet := values[name]; isSet {
		return strconv.Quote(value)
	}
	return "null"
}

func (c change) places() string {
	places := strings.Join(c.Instances, ", ")
	if more := c.InstanceCount - len(c.Instances); more > 0 {
		places += fmt.Sprintf(" and %d more", more)
	}
	return places
}

// withoutListed leaves out the paragraph of a warning that repeats the list of changes.
func withoutListed(detail string, listed []change) string {
	startsWithListed := func(paragraph string) bool {
		first, _, _ := strings.Cut(paragraph, "\n")
		return slices.ContainsFunc(listed, func(c change) bool {
			return strings.HasPrefix(strings.TrimSpace(first)+" ", strings.TrimSpace(c.headline())+" ")
		})
	}
	paragraphs := slices.DeleteFunc(strings.Split(detail, "\n\n"), startsWithListed)
	return strings.Join(paragraphs, "\n\n")
}

// All text from a plan goes through codeSpan or codeBlock, inside which Markdown, HTML and mentions mean nothing.

func codeSpan(text string) string {
	fence := fenceFor(text, 1)
	return fence + " " + oneLine(text) + " " + fence
}

func codeBlock(lines []string) string {
	var text strings.Builder
	for _, line := range lines {
		text.WriteString(oneLine(line) + "\n")
	}
	fence := fenceFor(text.String(), 3)
	return fence + "text\n" + text.String() + fence
}

// fenceFor is longer than any run of backticks in the text.
func fenceFor(text string, length int) string {
	for run := range strings.FieldsFuncSeq(text, func(r rune) bool { return r != '`' }) {
		length = max(length, len(run)+1)
	}
	return strings.Repeat("`", length)
}

// oneLine spells out the characters that would end a line or reorder it.
func oneLine(text string) string {
	var shown strings.Builder
	for _, r := range text {
		if unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp) {
			shown.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			shown.WriteRune(r)
		}
	}
	return shown.String()
}
