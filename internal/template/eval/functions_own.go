package eval

import (
	"encoding/base64"
	"encoding/hex"
	"errors"
	"hash"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"
)

// These are the functions that Terraform does not take from a library.

// functionOf calls impl only with arguments that are neither null nor unknown, though their elements may be.
func functionOf(impl func(args []cty.Value) (cty.Value, error), parameters ...cty.Type) function.Function {
	spec := &function.Spec{
		Type: function.StaticReturnType(cty.DynamicPseudoType),
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) { return impl(args) },
	}
	for _, parameter := range parameters {
		spec.Params = append(spec.Params, function.Parameter{Type: parameter})
	}
	return function.New(spec)
}

// variadic calls impl with any arguments at all.
func variadic(impl func(args []cty.Value) (cty.Value, error)) function.Function {
	return function.New(&function.Spec{
		VarParam: &function.Parameter{
			Type: cty.DynamicPseudoType, AllowNull: true, AllowUnknown: true, AllowDynamicType: true,
		},
		Type: function.StaticReturnType(cty.DynamicPseudoType),
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) { return impl(args) },
	})
}

// unknownIf keeps a library's function from the arguments for which it may not agree with Terraform 1.5.
func unknownIf(doubtful func(args []cty.Value) bool, f function.Function) function.Function {
	return function.New(&function.Spec{
		Params: f.Params(), VarParam: f.VarParam(),
		Type: function.StaticReturnType(cty.DynamicPseudoType),
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
			if doubtful(args) {
				return cty.DynamicVal, nil
			}
			return f.Call(args)
		},
	})
}

// ipv6OrLeadingZero matches the prefixes that Terraform reads in a way of its own.
var ipv6OrLeadingZero = regexp.MustCompile(`:|\b0\d`)

func unusualPrefix(args []cty.Value) bool { return ipv6OrLeadingZero.MatchString(args[0].AsString()) }

func negativeIndex(args []cty.Value) bool { return args[1].LessThan(cty.Zero).True() }

func awaitsType(args []cty.Value) bool { return slices.ContainsFunc(args, hasUnknownType) }

// mayConvertFirst is true if the type of an unknown argument could change what coalesce makes of the first.
func mayConvertFirst(args []cty.Value) bool {
	return awaitsType(args) && (args[0].Type() != cty.String || args[0].RawEquals(cty.StringVal("")))
}

func hugeProduct(args []cty.Value) bool {
	product := 1
	for _, arg := range args {
		if hasElements(arg) {
			product = min(product*arg.LengthInt(), maxLength+1)
		}
	}
	return product > maxLength || awaitsType(args)
}

var errArguments = errors.New("the function cannot take these arguments")

var identity = variadic(func(args []cty.Value) (cty.Value, error) {
	if len(args) != 1 {
		return cty.NilVal, errArguments
	}
	return args[0], nil
})

// allOrAny is decided by the first element that is decisive. A null counts as false.
func allOrAny(decisive cty.Value) function.Function {
	return functionOf(func(args []cty.Value) (cty.Value, error) {
		result := decisive.Not()
		for _, element := range args[0].Elements() {
			if element.IsNull() {
				element = cty.False
			}
			if !element.IsKnown() {
				result = element
			} else if element.RawEquals(decisive) {
				return decisive, nil
			}
		}
		return result, nil
	}, cty.List(cty.Bool))
}

func textTest(holds func(text, part string) bool) function.Function {
	return functionOf(func(args []cty.Value) (cty.Value, error) {
		return cty.BoolVal(holds(args[0].AsString(), args[1].AsString())), nil
	}, cty.String, cty.String)
}

func hexDigest(newHash func() hash.Hash) function.Function {
	return functionOf(func(args []cty.Value) (cty.Value, error) {
		digest := newHash()
		digest.Write([]byte(args[0].AsString()))
		return cty.StringVal(hex.EncodeToString(digest.Sum(nil))), nil
	}, cty.String)
}

// base64Decode is not the library's, which logs what it has decoded.
var base64Decode = functionOf(func(args []cty.Value) (cty.Value, error) {
	text, err := base64.StdEncoding.DecodeString(args[0].AsString())
	if err != nil || !utf8.Valid(text) {
		return cty.NilVal, errArguments
	}
	return cty.StringVal(string(text)), nil
}, cty.String)

var replace = functionOf(func(args []cty.Value) (cty.Value, error) {
	part := args[1].AsString()
	isPattern := len(part) > 1 && strings.HasPrefix(part, "/") && strings.HasSuffix(part, "/")
	if isPattern {
		return stdlib.RegexReplace(args[0], cty.StringVal(part[1:len(part)-1]), args[2])
	}
	return stdlib.Replace(args[0], args[1], args[2])
}, cty.String, cty.String, cty.String)

var length = functionOf(func(args []cty.Value) (cty.Value, error) {
	switch {
	case args[0].Type() == cty.String:
		return stdlib.Strlen(args[0])
	case hasElements(args[0]):
		return args[0].Length(), nil
	default:
		return cty.NilVal, errArguments
	}
}, cty.DynamicPseudoType)

var index = functionOf(func(args []cty.Value) (cty.Value, error) {
	if list := args[0]; list.Type().IsListType() || list.Type().IsTupleType() {
		for i, element := range list.Elements() {
			if equal := element.Equals(args[1]); !equal.IsKnown() {
				return cty.UnknownVal(cty.Number), nil
			} else if equal.True() {
				return i, nil
			}
		}
	}
	return cty.NilVal, errArguments
}, cty.DynamicPseudoType, cty.DynamicPseudoType)

var one = functionOf(func(args []cty.Value) (cty.Value, error) {
	switch list := args[0]; {
	case !hasElements(list) || isMapping(list):
		return cty.NilVal, errArguments
	case !list.Length().IsKnown():
		return cty.DynamicVal, nil
	case list.LengthInt() == 1:
		return list.AsValueSlice()[0], nil
	case list.LengthInt() > 1:
		return cty.NilVal, errArguments
	case list.Type().IsTupleType():
		return cty.NullVal(cty.DynamicPseudoType), nil
	default:
		return cty.NullVal(list.Type().ElementType()), nil
	}
}, cty.DynamicPseudoType)

var sum = functionOf(func(args []cty.Value) (cty.Value, error) {
	if !args[0].IsWhollyKnown() {
		return cty.UnknownVal(cty.Number), nil
	}
	numbers, err := convert.Convert(args[0], cty.List(cty.Number))
	if err != nil || numbers.LengthInt() == 0 {
		return cty.NilVal, errArguments
	}
	total := cty.Zero
	for _, number := range numbers.Elements() {
		if total, err = stdlib.Add(total, number); err != nil {
			return cty.NilVal, err
		}
	}
	return total, nil
}, cty.DynamicPseudoType)

// lookup takes a default that is null or missing, which the library's does not.
var lookup = variadic(func(args []cty.Value) (cty.Value, error) {
	if len(args) != 2 && len(args) != 3 {
		return cty.NilVal, errArguments
	}
	entries, fallback := args[0], args[2:]
	key, err := convert.Convert(args[1], cty.String)
	switch {
	case !entries.IsKnown() || !args[1].IsKnown():
		return cty.DynamicVal, nil
	case err != nil || key.IsNull() || entries.IsNull() || !isMapping(entries):
		return cty.NilVal, errArguments
	case entries.Type().IsMapType() && len(fallback) > 0:
		if fallback[0], err = convert.Convert(fallback[0], entries.Type().ElementType()); err != nil {
			return cty.NilVal, err
		}
	}
	if value, found := entries.AsValueMap()[key.AsString()]; found {
		return value, nil
	}
	if len(fallback) == 0 {
		return cty.NilVal, errArguments
	}
	return fallback[0], nil
})
