package deploy

import (
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
)

// FuzzPattern compares a pattern with a regular expression, and checks that an address from a preview covers its
// own resource.
func FuzzPattern(f *testing.F) {
	f.Add("rds.*", "main", "0")
	f.Add(`r*s.m*n["10.*/16"]`, "main", "10.0.0.0/16")
	f.Add(`rds.main["a[1]"]`, "main", "a[1]")
	f.Add("*[生产]", "库", "生产")
	f.Add("rds.main", "main", `say "hi"`)
	f.Add("rds."+strings.Repeat("*a", 15)+"b", strings.Repeat("a", 60), "")
	f.Fuzz(func(t *testing.T, pattern, name, index string) {
		covered := parsePattern(pattern).matches(instance{"rds." + name, index})
		if !utf8.ValidString(pattern+" "+name+" "+index) || len(pattern) > 1000 {
			return // A regular expression cannot stand in for these.
		}
		matches := func(glob, text string) bool {
			expression := strings.ReplaceAll(regexp.QuoteMeta(glob), `\*`, ".*")
			return regexp.MustCompile(`(?s)^` + expression + `$`).MatchString(text)
		}
		parts := parsePattern(pattern)
		indexMatches := matches(parts.index, index) || index == "" && matches(parts.index, "0")
		if want := matches(parts.resource, "rds."+name) && indexMatches; covered != want {
			t.Errorf("%q covers rds.%s[%s]: %t, want %t", pattern, name, index, covered, want)
		}

		own := rfs.PlanItem{Type: "rds", Name: name, Index: index}.Address()
		mustMatch := ValidatePattern(own) == nil && !strings.Contains(name, "[")
		if mustMatch && !parsePattern(own).matches(instance{"rds." + name, index}) {
			t.Errorf("%q is accepted, and does not cover the resource that it names", own)
		}
	})
}
