package rfsmock

import (
	"errors"
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"time"
)

// String lists the readings that are switched, in the form that Set takes.
func (r *Readings) String() string {
	var settings []string
	for field, value := range reflect.ValueOf(*r).Fields() {
		switch {
		case value.IsZero():
		case value.Kind() == reflect.Bool:
			settings = append(settings, field.Name)
		default:
			settings = append(settings, fmt.Sprint(field.Name, "=", value))
		}
	}
	return strings.Join(settings, ",")
}

// Set switches the readings in a list such as "MaskedVars,LateStatus=2s,NullOutputs=1".
// The word "other" stands for all of OtherReadings.
func (r *Readings) Set(list string) error {
	for setting := range strings.SplitSeq(list, ",") {
		if err := r.setOne(strings.TrimSpace(setting)); err != nil {
			return fmt.Errorf("the reading %q: %w", setting, err)
		}
	}
	return nil
}

func (r *Readings) setOne(setting string) (err error) {
	switch setting {
	case "":
		return nil
	case "other":
		return r.Set(new(OtherReadings()).String())
	}
	name, text, hasValue := strings.Cut(setting, "=")
	field := reflect.ValueOf(r).Elem().FieldByName(name)
	if !field.IsValid() {
		return errors.New("there is none of that name")
	}
	switch reading := field.Addr().Interface().(type) {
	case *bool:
		*reading = true
		if hasValue {
			*reading, err = strconv.ParseBool(text)
		}
	case *time.Duration:
		*reading, err = time.ParseDuration(text)
	case *NullOutputs:
		way, err := strconv.Atoi(text)
		if err != nil || way < 0 || way > int(NullOutputAsText) {
			return errors.New("it takes 0 (missing), 1 (without a value) or 2 (as the text null)")
		}
		*reading = NullOutputs(way)
	}
	return err
}
