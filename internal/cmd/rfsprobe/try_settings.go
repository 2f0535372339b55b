package main

var settingsExperiment = experiment{
	title: "An empty stack and its settings",
	run:   trySettings,
	questions: []question{
		{
			reading: "LateStack",
			likely:  "Shows a new stack at once",
			other:   "Shows a new stack late",
		},
		{
			reading: "NoFinalPageInfo",
			likely:  "Gives the last page of a list a `page_info`",
			other:   "Gives the last page of a list no `page_info`",
		},
		{
			reading: "UnchangedSettingsRefused",
			likely:  "Accepts an update that changes nothing",
			other:   "Refuses an update that changes nothing",
		},
		{
			reading: "EmptySettingsIgnored",
			likely:  "Clears a setting that is sent empty",
			other:   "Ignores a setting that is sent empty",
			limit:   "Removing a stack's description or agencies fails, and says so",
		},
		{
			reading: "ProtectionIs400",
			likely:  "Refuses to delete a protected stack, with another status than 400",
			other:   "Refuses to delete a protected stack with 400",
		},
		{
			reading: "BothAgencyFormsShown",
			likely:  "Returns an agency in one form",
			other:   "Returns both the name and the URN of an agency",
		},
		{
			reading: "LateRemoval",
			likely:  "Takes a deleted stack off the list at once",
			other:   "Takes a deleted stack off the list late",
		},
	},
}

func trySettings(t *trial) {
	s := t.newStack("settings")
	t.findDelay("LateStack", s.visibleAfter)
	t.find("NoFinalPageInfo", !t.must("GET "+s.path+"/execution-plans", nil).has("page_info"))
	t.find("UnchangedSettingsRefused", s.update(fields{"description": s.metadata().text("description")}).invalid())
	s.update(fields{"description": ""})
	t.find("EmptySettingsIgnored", s.metadata().text("description") != "")

	t.require(s.update(fields{"enable_deletion_protection": true}))
	deletion := t.ask("DELETE "+s.path, nil)
	t.expect(!deletion.accepted(), "RFS deleted a stack that had deletion protection")
	t.find("ProtectionIs400", deletion.invalid())

	agency := fields{"provider_name": "huaweicloud", "agency_name": t.prefix}
	if s.update(fields{"agencies": []fields{agency}}).accepted() {
		shown := where(s.metadata().list("agencies"), "provider_name", "huaweicloud")
		t.find("BothAgencyFormsShown", shown.text("agency_name") != "" && shown.text("agency_urn") != "")
		s.update(fields{"agencies": []fields{}})
	} else {
		t.cannotTell("BothAgencyFormsShown", "an agency that does not exist is refused")
	}

	t.await(s.remove)
	unlisted := func() bool { return where(t.must("GET "+stacksPath, nil).list("stacks"), "stack_name", s.name) == nil }
	t.findDelay("LateRemoval", t.delays(unlisted)[0])
}
