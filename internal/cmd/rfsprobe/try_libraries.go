package main

import (
	"net/http"
	"slices"
)

var libraryExperiment = experiment{
	title: "Libraries",
	run:   tryLibraries,
	questions: []question{
		{
			reading: "HookDefaultsShown",
			likely:  "Shows no configuration of a hook that has none",
			other:   "Shows the default configuration of a hook that has none",
		},
		{
			reading: "PartialConfigurationResets",
			likely:  "Merges part of a hook's configuration with the rest",
			other:   "Resets what a hook's new configuration leaves out",
		},
		{
			reading: "OtherLibraryStatuses",
			likely:  "Refuses a version that exists with 409",
			other:   "Refuses a version that exists with another status than 409",
		},
		{
			reading: "VersionSuffixesRefused",
			likely:  "Accepts a version such as `2.0.0-beta`",
			other:   "Refuses a version such as `2.0.0-beta`",
			limit:   "Versions must be three numbers",
		},
		{
			reading: "DescriptionsStick",
			likely:  "Clears a hook's description",
			other:   "Keeps a hook's description when it is sent empty",
			limit:   "Removing such a description fails, and says so",
		},
		{
			reading: "EmptyDescriptionRefused",
			likely:  "Accepts an empty description for a module",
			other:   "Refuses an empty description for a module",
		},
		{
			reading: "ModulesOldestFirst",
			likely:  "Lists modules newest first",
			other:   "Lists modules oldest first",
		},
		{
			reading: "EmptyProviderRefused",
			likely:  "Accepts a private provider without a version",
			other:   "Refuses a private provider without a version",
			limit:   "`rfs_private_provider` needs `version`, as the error says",
		},
		{
			reading: "LibraryParsesTemplates",
			likely:  "Stores a template whose syntax is wrong",
			other:   "Refuses to store a template whose syntax is wrong",
		},
	},
}

const (
	hooksPath     = "/v1/private-hooks"
	modulesPath   = "/v1/private-modules"
	providersPath = "/v1/private-providers"
	templatesPath = "/v1/{project_id}/templates"
)

// newEntry asks for an entry of a library, whose fields start with noun, and returns its path.
func (t *trial) newEntry(library, noun, name string, body fields) (path string, created reply) {
	path, body[noun+"_name"] = library+"/"+name, name
	remove := func(t *trial) bool {
		deletion := t.ask("DELETE "+path, nil)
		return deletion.missing() || t.require(deletion).accepted()
	}
	return path, t.create("POST "+library, body, object{"the " + noun + " " + name, remove})
}

func tryLibraries(t *trial) {
	tryHook(t)
	tryModules(t)
	_, provider := t.newEntry(providersPath, "provider", t.prefix, fields{})
	t.find("EmptyProviderRefused", provider.invalid())
	_, template := t.newEntry(templatesPath, "template", t.prefix, content("resource {", ""))
	t.find("LibraryParsesTemplates", template.invalid())
}

// tryHook never switches its hook on, which would reach every stack of the account.
func tryHook(t *trial) {
	version := func(number string) fields { return fields{"hook_version": number, "policy_body": passingPolicy} }
	first := version("1.0.0")
	first["hook_description"] = "rfsprobe"
	path, created := t.newEntry(hooksPath, "hook", t.prefix, first)
	t.require(created)
	read, update := "GET "+path+"/metadata", "PATCH "+path+"/metadata"
	t.find("HookDefaultsShown", len(t.must(read, nil).object("configuration")) > 0)

	t.must(update, fields{"configuration": fields{"target_stacks": "NONE", "failure_mode": "FAIL"}})
	t.ask(update, fields{"configuration": fields{"target_stacks": "NONE"}})
	t.find("PartialConfigurationResets", t.must(read, nil).object("configuration").text("failure_mode") != "FAIL")

	t.find("OtherLibraryStatuses", t.ask("POST "+path+"/versions", version("1.0.0")).status != http.StatusConflict)
	t.find("VersionSuffixesRefused", t.ask("POST "+path+"/versions", version("2.0.0-beta")).invalid())
	t.ask(update, fields{"hook_description": ""})
	t.find("DescriptionsStick", t.must(read, nil).text("hook_description") != "")
}

func tryModules(t *trial) {
	older, newer := t.prefix+"-older", t.prefix+"-newer"
	path, created := t.newEntry(modulesPath, "module", older, fields{"module_description": "rfsprobe"})
	t.require(created)
	t.find("EmptyDescriptionRefused", t.ask("PATCH "+path+"/metadata", fields{"module_description": ""}).invalid())

	t.pause()
	_, created = t.newEntry(modulesPath, "module", newer, fields{})
	t.require(created)
	var order []string
	for _, module := range t.must("GET "+modulesPath, nil).list("modules") {
		if name := module.text("module_name"); name == older || name == newer {
			order = append(order, name)
		}
	}
	t.expect(len(order) == 2, "the first page of modules lacks the new ones")
	t.find("ModulesOldestFirst", slices.Equal(order, []string{older, newer}))
}
