package main

import (
	"fmt"
	"slices"
	"strings"
)

// A row is one piece of work, which gives a line of the report for each thing that it measures.
type row struct {
	name    string
	measure func(*bench) ([]line, error)
	// sleeps marks work that is nearly all waiting for the service, and so can share the machine.
	sleeps bool
}

var allRows = []row{
	{name: "binary", measure: binarySize},
	{name: "validate", measure: validateOneStack},
	{name: "plan", measure: planOneStack},
	{name: "plan-many", measure: planManyStacks},
	{name: "plan-blocks", measure: planManyBlocks},
	{name: "throttled", measure: planThrottled, sleeps: true},
	{name: "chain", measure: deployChain, sleeps: true},
	{name: "long", measure: deployLongStack, sleeps: true},
	{name: "crowd", measure: deployCrowd},
	{name: "preview", measure: previewedUpdate, sleeps: true},
	{name: "big-preview", measure: previewManyChanges},
	{name: "forecast", measure: planForecast},
	{name: "listing", measure: listNewStacks},
	{name: "stack-set", measure: rollOutStackSet},
	{name: "stack-set-overrides", measure: rollOutOverrides, sleeps: true},
	{name: "directory", measure: planDirectory},
	{name: "shared-directory", measure: planSharedDirectory},
	{name: "port", measure: planPorted},
	{name: "import", measure: importStacks},
	{name: "query", measure: queryStacks},
	{name: "data-sources", measure: readDataSources},
	{name: "blueprint", measure: convertBlueprint},
	{name: "mock", measure: startMock},
	{name: "engine", measure: deployInMock},
}

func rowNames() string {
	var names []string
	for _, row := range allRows {
		names = append(names, row.name)
	}
	return strings.Join(names, ", ")
}

// selectRows takes names that are separated by commas or spaces. No name selects every row.
func selectRows(names string) ([]row, error) {
	wanted := strings.Fields(strings.ReplaceAll(names, ",", " "))
	if len(wanted) == 0 {
		return allRows, nil
	}
	var rows []row
	for _, name := range wanted {
		i := slices.IndexFunc(allRows, func(r row) bool { return r.name == name })
		if i < 0 {
			return nil, fmt.Errorf("there is no row %q; the rows are %s", name, rowNames())
		}
		rows = append(rows, allRows[i])
	}
	return rows, nil
}
