package rfsmock_test

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/google/uuid"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock"
)

// fill gives every field of a request a value, so that the SDK leaves none out.
func fill(v reflect.Value) {
	switch v.Kind() {
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(v.Elem())
	case reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		fill(v.Index(0))
	case reflect.Struct:
		for _, field := range v.Fields() {
			if field.CanSet() {
				fill(field)
			}
		}
	case reflect.String:
		v.SetString("a" + uuid.NewString()[1:]) // passes for a name and for an id
	default:
	}
}

func TestEveryCallOfTheSDKIsServedWithAllItsFields(t *testing.T) {
	t.Parallel()
	c := newCaller(t, rfsmock.Config{})
	served := 0
	for method, call := range reflect.ValueOf(c.RfsClient).Methods() {
		if strings.HasSuffix(method.Name, "Invoker") || strings.HasSuffix(method.Name, "Deprecated") {
			continue
		}
		request := reflect.New(call.Type().In(0)).Elem()
		fill(request)
		c.mock.ClearRequests()
		call.Call([]reflect.Value{request})
		sent := c.mock.Requests()
		// The values are arbitrary, so any refusal will do but those of a field's name or type.
		routed := len(sent) == 1 && sent[0].Operation == method.Name
		if !routed || slices.Contains([]string{"RF.10011002", "RF.10011033"}, sent[0].Code) {
			t.Errorf("%s was answered with %s", method.Name, c.replies.body)
		}
		served++
	}
	c.equal("calls", served, 74)
}
