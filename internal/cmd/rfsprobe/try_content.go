package main

import (
	"fmt"
	"strings"
)

var contentExperiment = experiment{
	title: "Templates and variables",
	run:   tryContent,
	questions: []question{
		{
			reading: "CommentsRefused",
			likely:  "Accepts a comment in `vars_body`",
			other:   "Refuses a comment in `vars_body`",
		},
		{
			reading: "CommentsDropped",
			likely:  "Returns the comments in `vars_body`",
			other:   "Drops the comments in `vars_body`",
		},
		{
			reading: "BodyWithoutVarsRefused",
			likely:  "Accepts a `vars_body` that sets nothing",
			other:   "Refuses a `vars_body` that sets nothing",
		},
		{
			reading: "EmptyBodyValuesRefused",
			likely:  "Accepts empty and null values in `vars_body`",
			other:   "Refuses empty or null values in `vars_body`",
			limit:   "Such a value works only as the default of a stack's variable",
		},
		{
			reading: "EmptyVarRefused",
			likely:  "Accepts an empty `var_value`",
			other:   "Refuses an empty `var_value`",
		},
		{
			reading: "MissingVarRefused",
			likely:  "Accepts a request that lacks a required variable",
			other:   "Refuses a request that lacks a required variable",
		},
		{
			reading: "LimitsInBytes",
			likely:  "Counts the length of a template in characters",
			other:   "Counts the length of a template in bytes",
		},
		{
			reading: "SingleLineBlocksRefused",
			likely:  "Accepts a block on a single line",
			other:   "Refuses a block on a single line",
			limit:   "Templates must spread each block over several lines",
		},
		{
			reading: "ProviderBlockRequired",
			likely:  "Plans a template without a provider block",
			other:   "Needs a provider block in a stack's template",
			limit:   "A stack's template must have that block",
		},
		{
			reading: "EarlyPricesEmpty",
			likely:  "Refuses the prices of a plan that is not available",
			other:   "Gives empty prices for a plan that is not available",
		},
	},
}

// tryContent only makes execution plans. Each differs in one thing from the first, which RFS has to accept.
func tryContent(t *trial) {
	s := t.newStack("content")
	refuses := func(what fields) bool { return s.plan(what).asked.invalid() }
	s.mustPlan(content(optionalTemplate, soundVars))

	commented := s.plan(content(optionalTemplate, "# a comment\n"+soundVars))
	t.find("CommentsRefused", commented.asked.invalid())
	if commented.asked.invalid() {
		t.cannotTell("CommentsDropped", "comments are refused")
	} else {
		t.find("CommentsDropped", !strings.Contains(commented.metadata.text("vars_body"), "# a comment"))
	}
	t.find("BodyWithoutVarsRefused", refuses(content(optionalTemplate, "\n")))
	empty, null := content(optionalTemplate, `label = ""`), content(optionalTemplate, "label = null")
	t.find("EmptyBodyValuesRefused", refuses(empty) || refuses(null))
	emptyItem := fields{"var_key": "label", "var_value": ""}
	t.find("EmptyVarRefused", refuses(fields{"template_body": optionalTemplate, "vars_structure": []fields{emptyItem}}))
	t.find("MissingVarRefused", refuses(content(requiredTemplate, "")))
	t.find("LimitsInBytes", refuses(content(optionalTemplate+"# "+strings.Repeat("网", 20_000)+"\n", soundVars)))
	t.find("SingleLineBlocksRefused", refuses(content(singleLineTemplate, soundVars)))

	switch providerBlock := fmt.Sprintf(providerBlockFormat, t.session.Region()); {
	case s.plan(content(vpcTemplate, "")).available():
		t.find("ProviderBlockRequired", false)
	case s.plan(content(vpcTemplate+providerBlock, "")).available():
		t.find("ProviderBlockRequired", true)
	default:
		t.cannotTell("ProviderBlockRequired", "a VPC cannot be planned with the block either")
	}

	failed := s.plan(content(unplannableTemplate, ""))
	t.require(failed.asked)
	t.find("EarlyPricesEmpty", t.ask("GET "+failed.path+"/prices", nil).accepted())
}
