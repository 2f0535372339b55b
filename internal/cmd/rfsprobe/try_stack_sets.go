package main

import (
	"net/http"
	"strings"
)

var stackSetExperiment = experiment{
	title: "A stack set without instances",
	run:   tryStackSet,
	questions: []question{
		{
			reading: "SetUpdateAnswers200",
			likely:  "Answers an update of a set with 204",
			other:   "Answers an update of a set with 200",
		},
		{
			reading: "OldAgencyShown",
			likely:  "Forgets a set's agency name when it is given a URN",
			other:   "Keeps a set's agency name when it is given a URN",
		},
		{
			reading: "SetsShareCodes",
			likely:  "Gives sets codes of their own",
			other:   "Gives sets the codes of stacks",
		},
		{
			reading: "DeletingGoneSetSucceeds",
			likely:  "Refuses to delete a set that is gone",
			other:   "Accepts the deletion of a set that is gone",
		},
	},
}

func tryStackSet(t *trial) {
	s := t.newStackSet("set")
	updated := t.must("PATCH "+s.path, fields{"administration_agency_urn": "iam::" + t.account + ":agency:" + t.prefix})
	t.find("SetUpdateAnswers200", updated.status == http.StatusOK)
	t.find("OldAgencyShown", t.require(s.tryMetadata()).text("administration_agency_name") != "")

	t.await(s.remove)
	t.find("SetsShareCodes", strings.HasPrefix(s.tryMetadata().code(), "RF.1001"))
	t.find("DeletingGoneSetSucceeds", t.ask("DELETE "+s.path, nil).accepted())
}
