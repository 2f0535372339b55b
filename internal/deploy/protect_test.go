package deploy

import (
	"errors"
	"testing"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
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
	} {
		if err := ValidatePattern(c.pattern); err != nil {
			t.Error(err)
		}
		if got := (Guard{c.pattern}).covers("rds", "main", c.index); got != c.want {
			t.Errorf("%s covers rds.main[%s]: %t, want %t", c.pattern, c.index, got, c.want)
		}
	}
}

func TestAnUnknownActionCountsAsDestructive(t *testing.T) {
	t.Parallel()
	for action, refused := range map[rfs.Action]bool{
		rfs.ActionAdd: false, rfs.ActionUpdate: false, rfs.ActionNone: false,
		rfs.ActionDelete: true, rfs.ActionAddThenDelete: true, rfs.ActionDeleteThenAdd: true, "RELOCATE": true, "": true,
	} {
		err := Guard{"*"}.Check(&Preview{items: []rfs.PlanItem{{Type: "rds", Name: "main", Action: action}}})
		if errors.Is(err, ErrProtected) != refused {
			t.Errorf("%q: %v, want refused = %t", action, err, refused)
		}
	}
}
