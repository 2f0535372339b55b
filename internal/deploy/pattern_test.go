package deploy

import (
	"testing"
)

func TestWhatAPatternCovers(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		pattern, index string
		want           bool
	}{
		{"*", "", true},
		{"rds.*", "0", true},
		{"*.main", "", true},
		{"r*s.m*n", "", true},
		{"rds.main", "a/b", true},
		{"rds.mai", "", false},
		{"ds.main", "", false},
		{"rds.ma*ain", "", false},
		{"rds.main[0]", "0", true},
		{"rds.main[0]", "10", false},
		{"rds.main[0]", "", true},
		{"rds.main[1]", "", false},
		{`rds.main["a[1]"]`, "a[1]", true},
		{`rds.main["10.*/16"]`, "10.0.0.0/16", true},
		{"rds.main[生产]", "生产", true},
		{`rds.main[""]`, "", true},
		{`rds.main[""]`, "0", false},
	} {
		if err := ValidatePattern(c.pattern); err != nil {
			t.Error(err)
		}
		if got := parsePattern(c.pattern).matches(instance{"rds.main", c.index}); got != c.want {
			t.Errorf("%s covers rds.main[%s]: %t, want %t", c.pattern, c.index, got, c.want)
		}
	}
}

func TestMalformedPatternsAreRefused(t *testing.T) {
	t.Parallel()
	patterns := []string{
		`rds.main['prod']`, `rds.main["prod]`, "rds.main[“prod”]", "rds.main[ 0 ]", "rds.main[]", "rds.main[0][1]",
		"rds",
	}
	for _, pattern := range patterns {
		if ValidatePattern(pattern) == nil {
			t.Errorf("%s is accepted", pattern)
		}
	}
}
