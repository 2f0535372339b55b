package statedir

import (
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"
)

// A Schema names the exceptions to keeping everything.
type Schema struct {
	// Omitted holds the fields that are not kept, by the name of their struct.
	Omitted map[string][]string
	// Constants holds pointers to objects that every process has of its own. Only their names are kept.
	Constants map[string]any
}

var (
	timeType  = reflect.TypeFor[time.Time]()
	bytesType = reflect.TypeFor[[]byte]()
)

func (s Schema) keeps(owner reflect.Type, field string) bool {
	return !slices.Contains(s.Omitted[owner.Name()], field)
}

// Problems names each field below root that is neither omitted nor can be kept, and each omitted one that is not there.
// A struct can be kept if its package is that of root or below it: others' private fields are not ours to restore.
func (s Schema) Problems(root reflect.Type) (problems []string) {
	seen, found := map[reflect.Type]bool{timeType: true}, map[string]bool{}
	for _, constant := range s.Constants {
		seen[reflect.TypeOf(constant)] = true
	}
	var visit func(where string, t reflect.Type)
	visit = func(where string, t reflect.Type) {
		switch kind := t.Kind(); {
		case seen[t], isScalar(kind):
		case kind == reflect.Pointer, kind == reflect.Slice:
			visit(where, t.Elem())
		case kind == reflect.Map:
			visit(where, t.Key())
			visit(where, t.Elem())
		case kind == reflect.Struct && (t.Name() == "" || strings.HasPrefix(t.PkgPath(), root.PkgPath())):
			seen[t] = true
			for field := range t.Fields() {
				name := t.Name() + "." + field.Name
				found[name] = true
				if s.keeps(t, field.Name) {
					visit(name, field.Type)
				}
			}
		default:
			problems = append(problems, where+" holds a "+t.String()+", which cannot be kept")
		}
	}
	visit(root.Name(), root)
	for _, owner := range slices.Sorted(maps.Keys(s.Omitted)) {
		for _, field := range s.Omitted[owner] {
			if !found[owner+"."+field] {
				problems = append(problems, owner+"."+field+" is omitted, but does not exist")
			}
		}
	}
	return problems
}

func isScalar(kind reflect.Kind) bool {
	isNumber := reflect.Int <= kind && kind <= reflect.Uint64 || kind == reflect.Float32 || kind == reflect.Float64
	return isNumber || kind == reflect.Bool || kind == reflect.String
}

func isText(t reflect.Type) bool {
	return t.Kind() == reflect.String || t.Kind() == reflect.Slice && t.Elem().Kind() == reflect.Uint8
}

// exposed lifts reflect's ban on using an unexported field.
func exposed(field reflect.Value) reflect.Value {
	return reflect.NewAt(field.Type(), field.Addr().UnsafePointer()).Elem()
}
