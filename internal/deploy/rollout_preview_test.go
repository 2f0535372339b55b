package deploy

import (
	"strings"
	"testing"
)

func TestInstancesAreNotGroupedByWhatAPreviewAbridges(t *testing.T) {
	t.Parallel()
	update := func(lastAttribute, valueEnd string) Changes {
		return Changes{{
			Address: "a.b", Action: Update, Attributes: []string{"a", "b", "c", "d", "e", "f", lastAttribute},
			After: map[string]string{"a": strings.Repeat("x", maxValueShown) + valueEnd},
		}}
	}
	key := update("g", "1").groupKey()
	for name, test := range map[string]struct {
		changes Changes
		grouped bool
	}{
		"the same":               {update("g", "1"), true},
		"another last attribute": {update("h", "1"), false},
		"another end of a value": {update("g", "2"), false},
	} {
		if grouped := test.changes.groupKey() == key; grouped != test.grouped {
			t.Errorf("%s: grouped = %t", name, grouped)
		}
	}
}
