package acctest

import (
	"strings"
	"testing"
)

func TestRefreshDiffOverlooksOnlyWhatIsNoDrift(t *testing.T) {
	t.Parallel()
	const before = `{"serial": 1, "resources": [
		{"mode": "managed", "type": "rfs_stack", "instances": [{
			"attributes": {"status": "good", "changes": ["of a stack"], "receipt_id": "r"},
			"sensitive_attributes": [["a"], ["b"]],
			"private": "record"
		}]},
		{"mode": "managed", "type": "rfs_execution_plan", "instances": [{"attributes": {"changes": ["of a plan"]}}]}
	]}`
	for name, test := range map[string]struct {
		old, new string
		differs  bool
	}{
		"a new serial":             {`"serial": 1`, `"serial": 2`, false},
		"shuffled sensitive paths": {`["a"], ["b"]`, `["b"], ["a"]`, false},
		"cleared changes":          {`["of a stack"]`, `null`, false},
		"a cleared receipt":        {`"r"`, `null`, false},
		"a lost sensitive path":    {`["a"], ["b"]`, `["a"]`, true},
		"other changes":            {`["of a stack"]`, `[]`, true},
		"a plan's cleared changes": {`["of a plan"]`, `null`, true},
		"a cleared attribute":      {`"good"`, `null`, true},
		"new private state":        {`"record"`, `"another"`, true},
	} {
		diff := (&Workspace{t: t}).refreshDiff(before, strings.Replace(before, test.old, test.new, 1))
		if differs := diff != ""; differs != test.differs {
			t.Errorf("%s: differs = %t, want %t\n%s", name, differs, test.differs, diff)
		}
	}
}
