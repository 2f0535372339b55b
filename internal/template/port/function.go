package port

import (
	"crypto"
	_ "crypto/md5"  // for filemd5
	_ "crypto/sha1" // for filesha1
	_ "crypto/sha256"
	_ "crypto/sha512"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"unicode/utf8"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
)

// fileFunction is a function of strings that RFS bans, and that can be computed here.
type fileFunction struct {
	parameters int
	compute    func(host Host, arguments []string) (cty.Value, error)
}

var computedFunctions = map[string]fileFunction{
	"file":             {1, file},
	"fileexists":       {1, fileExists},
	"fileset":          {2, fileSet},
	"filebase64":       ofContent(base64.StdEncoding.EncodeToString),
	"filebase64sha256": ofHash(crypto.SHA256, base64.StdEncoding.EncodeToString),
	"filebase64sha512": ofHash(crypto.SHA512, base64.StdEncoding.EncodeToString),
	"filemd5":          ofHash(crypto.MD5, hex.EncodeToString),
	"filesha1":         ofHash(crypto.SHA1, hex.EncodeToString),
	"filesha256":       ofHash(crypto.SHA256, hex.EncodeToString),
	"filesha512":       ofHash(crypto.SHA512, hex.EncodeToString),
	"basename":         ofPath(path.Base),
	"dirname":          ofPath(path.Dir),
}

// bannedFunctions adds templatefile, which is rewritten, and two functions whose results belong to this machine.
var bannedFunctions = slices.AppendSeq([]string{"templatefile", "abspath", "pathexpand"}, maps.Keys(computedFunctions))

func file(host Host, arguments []string) (cty.Value, error) {
	text, err := readText(host, arguments[0])
	return cty.StringVal(text), err
}

func readText(host Host, name string) (string, error) {
	text, err := host.Read(name)
	if err == nil && !utf8.ValidString(text) {
		return "", fmt.Errorf("%q is not UTF-8; save it as that, or read it with filebase64", name)
	}
	return text, err
}

func fileExists(host Host, arguments []string) (cty.Value, error) {
	exists, err := host.Exists(arguments[0])
	return cty.BoolVal(exists), err
}

func fileSet(host Host, arguments []string) (cty.Value, error) {
	names, err := host.Match(arguments[0], arguments[1])
	if len(names) == 0 {
		return cty.SetValEmpty(cty.String), err
	}
	values := make([]cty.Value, len(names))
	for i, name := range names {
		values[i] = cty.StringVal(name)
	}
	return cty.SetVal(values), err
}

func ofContent(encode func(content []byte) string) fileFunction {
	return fileFunction{1, func(host Host, arguments []string) (cty.Value, error) {
		content, err := host.Read(arguments[0])
		return cty.StringVal(encode([]byte(content))), err
	}}
}

func ofHash(algorithm crypto.Hash, encode func([]byte) string) fileFunction {
	return ofContent(func(content []byte) string {
		hash := algorithm.New()
		hash.Write(content)
		return encode(hash.Sum(nil))
	})
}

func ofPath(part func(string) string) fileFunction {
	return fileFunction{1, func(_ Host, arguments []string) (cty.Value, error) {
		return cty.StringVal(part(arguments[0])), nil
	}}
}

// fileFunctions lets one path depend on another file, as in a loop over a fileset.
func fileFunctions(host Host) map[string]function.Function {
	functions := map[string]function.Function{}
	for name, f := range computedFunctions {
		functions[name] = function.New(&function.Spec{
			Params: slices.Repeat([]function.Parameter{{Type: cty.String}}, f.parameters),
			Type:   function.StaticReturnType(cty.DynamicPseudoType),
			Impl: func(values []cty.Value, _ cty.Type) (cty.Value, error) {
				arguments, _ := asStrings(values)
				result, err := f.compute(host, arguments)
				if err != nil && !errors.Is(err, fs.ErrNotExist) {
					return cty.DynamicVal, nil // Terraform might succeed. The call itself reports why we do not.
				}
				return result, err
			},
		})
	}
	return functions
}

var unknownFunction = function.New(&function.Spec{
	VarParam: &function.Parameter{Type: cty.DynamicPseudoType, AllowNull: true},
	Type:     function.StaticReturnType(cty.DynamicPseudoType),
	Impl:     func([]cty.Value, cty.Type) (cty.Value, error) { return cty.DynamicVal, nil },
})

func asStrings(values []cty.Value) (texts []string, ok bool) {
	for _, value := range values {
		text, isKnown := asKnown(value, cty.String)
		if !isKnown {
			return nil, false
		}
		texts = append(texts, text.AsString())
	}
	return texts, true
}
