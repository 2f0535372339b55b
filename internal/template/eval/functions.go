package eval

import (
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"maps"
	"strings"

	"github.com/hashicorp/go-cty-funcs/cidr"
	"github.com/hashicorp/go-cty-funcs/collection"
	"github.com/hashicorp/go-cty-funcs/encoding"
	"github.com/hashicorp/hcl/v2/ext/tryfunc"
	yaml "github.com/zclconf/go-cty-yaml"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"
)

// Functions returns those of Terraform 1.5's functions that can be computed here. They read no file and no clock.
func Functions() map[string]function.Function { return maps.Clone(functions) }

// A function may fail only where Terraform's does, since try and can turn a failure into a value.
var functions = map[string]function.Function{
	"abs":             stdlib.AbsoluteFunc,
	"alltrue":         allOrAny(cty.False),
	"anytrue":         allOrAny(cty.True),
	"base64decode":    base64Decode,
	"base64encode":    encoding.Base64EncodeFunc,
	"can":             tryfunc.CanFunc,
	"ceil":            stdlib.CeilFunc,
	"chomp":           stdlib.ChompFunc,
	"chunklist":       stdlib.ChunklistFunc,
	"cidrhost":        unknownIf(unusualPrefix, cidr.HostFunc),
	"cidrnetmask":     unknownIf(unusualPrefix, cidr.NetmaskFunc),
	"cidrsubnet":      unknownIf(unusualPrefix, cidr.SubnetFunc),
	"cidrsubnets":     unknownIf(unusualPrefix, cidr.SubnetsFunc),
	"coalesce":        unknownIf(mayConvertFirst, collection.CoalesceFunc),
	"coalescelist":    stdlib.CoalesceListFunc,
	"compact":         stdlib.CompactFunc,
	"concat":          stdlib.ConcatFunc,
	"contains":        stdlib.ContainsFunc,
	"csvdecode":       stdlib.CSVDecodeFunc,
	"distinct":        stdlib.DistinctFunc,
	"element":         unknownIf(negativeIndex, stdlib.ElementFunc),
	"endswith":        textTest(strings.HasSuffix),
	"flatten":         stdlib.FlattenFunc,
	"floor":           stdlib.FloorFunc,
	"format":          stdlib.FormatFunc,
	"formatdate":      stdlib.FormatDateFunc,
	"formatlist":      stdlib.FormatListFunc,
	"indent":          stdlib.IndentFunc,
	"index":           index,
	"join":            stdlib.JoinFunc,
	"jsondecode":      stdlib.JSONDecodeFunc,
	"jsonencode":      stdlib.JSONEncodeFunc,
	"keys":            stdlib.KeysFunc,
	"length":          length,
	"log":             stdlib.LogFunc,
	"lookup":          lookup,
	"lower":           stdlib.LowerFunc,
	"max":             stdlib.MaxFunc,
	"md5":             hexDigest(md5.New),
	"merge":           stdlib.MergeFunc,
	"min":             stdlib.MinFunc,
	"nonsensitive":    identity,
	"one":             one,
	"parseint":        stdlib.ParseIntFunc,
	"pow":             stdlib.PowFunc,
	"range":           stdlib.RangeFunc,
	"regex":           stdlib.RegexFunc,
	"regexall":        stdlib.RegexAllFunc,
	"replace":         replace,
	"reverse":         stdlib.ReverseListFunc,
	"sensitive":       identity,
	"setintersection": stdlib.SetIntersectionFunc,
	"setproduct":      unknownIf(hugeProduct, stdlib.SetProductFunc),
	"setsubtract":     stdlib.SetSubtractFunc,
	"setunion":        stdlib.SetUnionFunc,
	"sha1":            hexDigest(sha1.New),
	"sha256":          hexDigest(sha256.New),
	"sha512":          hexDigest(sha512.New),
	"signum":          stdlib.SignumFunc,
	"slice":           stdlib.SliceFunc,
	"sort":            stdlib.SortFunc,
	"split":           stdlib.SplitFunc,
	"startswith":      textTest(strings.HasPrefix),
	"strcontains":     textTest(strings.Contains),
	"strrev":          stdlib.ReverseFunc,
	"substr":          stdlib.SubstrFunc,
	"sum":             sum,
	"timeadd":         stdlib.TimeAddFunc,
	"title":           stdlib.TitleFunc,
	"tobool":          stdlib.MakeToFunc(cty.Bool),
	"tolist":          unknownIf(awaitsType, stdlib.MakeToFunc(cty.List(cty.DynamicPseudoType))),
	"tomap":           unknownIf(awaitsType, stdlib.MakeToFunc(cty.Map(cty.DynamicPseudoType))),
	"tonumber":        stdlib.MakeToFunc(cty.Number),
	"toset":           unknownIf(awaitsType, stdlib.MakeToFunc(cty.Set(cty.DynamicPseudoType))),
	"tostring":        stdlib.MakeToFunc(cty.String),
	"trim":            stdlib.TrimFunc,
	"trimprefix":      stdlib.TrimPrefixFunc,
	"trimspace":       stdlib.TrimSpaceFunc,
	"trimsuffix":      stdlib.TrimSuffixFunc,
	"try":             tryfunc.TryFunc,
	"upper":           stdlib.UpperFunc,
	"urlencode":       encoding.URLEncodeFunc,
	"values":          stdlib.ValuesFunc,
	"yamldecode":      yaml.YAMLDecodeFunc,
	"yamlencode":      yaml.YAMLEncodeFunc,
	"zipmap":          stdlib.ZipmapFunc,
}

// The other functions of Terraform 1.5, whose results are unknown here.
var (
	// pureFunctions give the same result for the same arguments.
	pureFunctions = []string{
		"base64gzip", "base64sha256", "base64sha512", "basename", "dirname", "matchkeys", "rsadecrypt",
		"textdecodebase64", "textencodebase64", "timecmp", "transpose", "uuidv5",
	}
	impureFunctions = []string{
		"abspath", "bcrypt", "file", "filebase64", "filebase64sha256", "filebase64sha512", "fileexists", "filemd5",
		"fileset", "filesha1", "filesha256", "filesha512", "pathexpand", "plantimestamp", "templatefile", "timestamp",
		"uuid",
	}
)
