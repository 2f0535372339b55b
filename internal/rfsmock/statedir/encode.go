package statedir

import (
	"fmt"
	"reflect"

	"github.com/vmihailenco/msgpack/v5"
)

// An encoder writes MessagePack. A struct is a map of its fields that are not zero, and a text is its bytes or the name
// of its file. A pointer is the name of a constant, the number of an earlier object, or the next number and its object.
type encoder struct {
	*msgpack.Encoder
	schema  Schema
	texts   *texts
	numbers map[any]int // by pointer
}

// value takes an addressable v.
func (e *encoder) value(v reflect.Value) error {
	switch kind := v.Kind(); {
	case kind != reflect.Struct && v.IsZero():
		return e.EncodeNil()
	case isText(v.Type()):
		return e.text(v.Convert(bytesType).Bytes())
	case isScalar(kind), v.Type() == timeType:
		return e.EncodeValue(v)
	case kind == reflect.Pointer:
		return e.pointer(v)
	case kind == reflect.Struct:
		return e.fields(v)
	case kind == reflect.Slice:
		return e.elements(v)
	case kind == reflect.Map:
		return e.entries(v)
	}
	return fmt.Errorf("a %s cannot be kept", v.Type())
}

func (e *encoder) text(text []byte) error {
	if len(text) < longText {
		return e.EncodeBytes(text)
	}
	name, err := e.texts.write(text)
	if err != nil {
		return err
	}
	return e.EncodeString(name)
}

func (e *encoder) pointer(v reflect.Value) error {
	pointer := v.Interface()
	for name, constant := range e.schema.Constants {
		if pointer == constant {
			return e.EncodeString(name)
		}
	}
	number, seen := e.numbers[pointer]
	if !seen {
		number = len(e.numbers)
		e.numbers[pointer] = number
	}
	if err := e.EncodeInt(int64(number)); err != nil || seen {
		return err
	}
	return e.value(v.Elem())
}

func (e *encoder) fields(v reflect.Value) error {
	var kept []int
	for i := range v.NumField() {
		// The schema comes first, since an omitted field may be in use by another goroutine.
		if e.schema.keeps(v.Type(), v.Type().Field(i).Name) && !v.Field(i).IsZero() {
			kept = append(kept, i)
		}
	}
	if err := e.EncodeMapLen(len(kept)); err != nil {
		return err
	}
	for _, i := range kept {
		if err := e.EncodeString(v.Type().Field(i).Name); err != nil {
			return err
		}
		if err := e.value(exposed(v.Field(i))); err != nil {
			return err
		}
	}
	return nil
}

func (e *encoder) elements(v reflect.Value) error {
	if err := e.EncodeArrayLen(v.Len()); err != nil {
		return err
	}
	for i := range v.Len() {
		if err := e.value(v.Index(i)); err != nil {
			return err
		}
	}
	return nil
}

func (e *encoder) entries(v reflect.Value) error {
	if err := e.EncodeMapLen(v.Len()); err != nil {
		return err
	}
	key, value := reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
	for entry := v.MapRange(); entry.Next(); {
		key.SetIterKey(entry)
		value.SetIterValue(entry)
		if err := e.value(key); err != nil {
			return err
		}
		if err := e.value(value); err != nil {
			return err
		}
	}
	return nil
}
