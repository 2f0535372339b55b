package statedir

import (
	"fmt"
	"reflect"

	"github.com/vmihailenco/msgpack/v5"
	"github.com/vmihailenco/msgpack/v5/msgpcode"
)

// A decoder reads what an encoder wrote.
type decoder struct {
	*msgpack.Decoder
	schema   Schema
	texts    *texts
	pointers []reflect.Value // by number
}

func (d *decoder) value(into reflect.Value) error {
	code, err := d.PeekCode()
	switch kind := into.Kind(); {
	case err != nil:
		return err
	case code == msgpcode.Nil:
		return d.DecodeNil()
	case isText(into.Type()):
		return d.text(into, msgpcode.IsString(code))
	case isScalar(kind), into.Type() == timeType:
		return d.DecodeValue(into)
	case kind == reflect.Pointer && msgpcode.IsString(code):
		return d.constant(into)
	case kind == reflect.Pointer:
		return d.pointer(into)
	case kind == reflect.Struct:
		return d.fields(into)
	case kind == reflect.Slice:
		return d.elements(into)
	case kind == reflect.Map:
		return d.entries(into)
	}
	return fmt.Errorf("a %s cannot be kept", into.Type())
}

func (d *decoder) text(into reflect.Value, inFile bool) error {
	text, err := d.DecodeBytes()
	if err == nil && inFile {
		text, err = d.texts.read(string(text))
	}
	into.Set(reflect.ValueOf(text).Convert(into.Type()))
	return err
}

func (d *decoder) constant(into reflect.Value) error {
	name, err := d.DecodeString()
	if err != nil {
		return err
	}
	if reflect.TypeOf(d.schema.Constants[name]) != into.Type() {
		return fmt.Errorf("there is no %s named %q", into.Type(), name)
	}
	into.Set(reflect.ValueOf(d.schema.Constants[name]))
	return nil
}

func (d *decoder) pointer(into reflect.Value) error {
	number, err := d.DecodeUint()
	switch next := uint(len(d.pointers)); {
	case err != nil:
		return err
	case number == next:
		object := reflect.New(into.Type().Elem())
		d.pointers = append(d.pointers, object)
		into.Set(object)
		return d.value(object.Elem())
	case number > next || d.pointers[number].Type() != into.Type():
		return fmt.Errorf("object %d is no %s", number, into.Type())
	}
	into.Set(d.pointers[number])
	return nil
}

func (d *decoder) fields(into reflect.Value) error {
	count, err := d.DecodeMapLen()
	if err != nil {
		return err
	}
	for range count {
		name, err := d.DecodeString()
		if err != nil {
			return err
		}
		field := into.FieldByName(name)
		if !field.IsValid() {
			return fmt.Errorf("%s has no field %q", into.Type(), name)
		}
		if err := d.value(exposed(field)); err != nil {
			return err
		}
	}
	return nil
}

func (d *decoder) elements(into reflect.Value) error {
	count, err := d.DecodeArrayLen()
	if err != nil {
		return err
	}
	into.Set(reflect.MakeSlice(into.Type(), 0, 0))
	for range count {
		element := reflect.New(into.Type().Elem()).Elem()
		if err := d.value(element); err != nil {
			return err
		}
		into.Set(reflect.Append(into, element))
	}
	return nil
}

func (d *decoder) entries(into reflect.Value) error {
	count, err := d.DecodeMapLen()
	if err != nil {
		return err
	}
	into.Set(reflect.MakeMap(into.Type()))
	for range count {
		key, value := reflect.New(into.Type().Key()).Elem(), reflect.New(into.Type().Elem()).Elem()
		if err := d.value(key); err != nil {
			return err
		}
		if err := d.value(value); err != nil {
			return err
		}
		into.SetMapIndex(key, value)
	}
	return nil
}
