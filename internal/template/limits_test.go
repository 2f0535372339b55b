package template

import (
	"archive/zip"
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

// allocated returns the bytes that f allocates, which follow its work but not the load on the machine.
// Tests that use it are not parallel.
func allocated(f func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	f()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func numbered(n int, format string) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, format, i)
	}
	return text.String()
}

func manyFiles(n int, content func(i int) string) Archive {
	files := Archive{}
	for i := range n {
		files[fmt.Sprintf("f%03d.tf", i)] = content(i)
	}
	return files
}

func TestInputPastALimitIsRefusedCheaply(t *testing.T) {
	const many = 20_000
	repeat := strings.Repeat
	text := func(s string) func() error { return func() error { return refusal(Decode("body", []byte(s))) } }
	local := func(s string) func() error { return text("locals {\n a = " + s + "\n}") }
	typed := func(ty string) func() error { return text(declaration(ty)) }
	vars := func(s string) func() error {
		return func() error { _, err := ParseValues("vars", []byte("a = "+s)); return err }
	}
	dir := func(path string) func() error { return func() error { return refusal(LoadDir(path)) } }
	zipped := func(files Archive) func() error { return text(string(must(files.Zip("zip")))) }

	var bomb bytes.Buffer
	w := zip.NewWriter(&bomb)
	must(must(w.Create("a.tf")).Write(make([]byte, MaxBytes+1)))
	wantEqual(t, w.Close(), nil)
	huge := writeDir(t, Archive{"a.tf": ""})
	wantEqual(t, os.Truncate(filepath.Join(huge, "a.tf"), 256<<20), nil)
	tooMany := manyFiles(MaxFiles+1, func(int) string { return "#" })

	for name, c := range map[string]struct {
		read  func() error
		limit string
	}{
		"large text":   {text(repeat("#", MaxBytes+1)), "1 MB"},
		"large tfvars": {vars(repeat("1", MaxBytes)), "1 MB"},
		"huge file":    {dir(huge), "1 MB"},
		"large directory": {
			dir(writeDir(t, manyFiles(2, func(int) string { return repeat("#", MaxBytes/2+1) }))), "1 MB",
		},
		"zip bomb":          {text(bomb.String()), "1 MB"},
		"files":             {dir(writeDir(t, tooMany)), "100 files"},
		"files in a zip":    {zipped(tooMany), "100 files"},
		"name":              {zipped(Archive{repeat("网", 85) + ".tf": ""}), "255 bytes"},
		"path":              {zipped(Archive{repeat("a/", 1024) + "a.tf": ""}), "2048 bytes"},
		"brackets":          {local(repeat("[", many)), "128 levels"},
		"blocks":            {text(repeat("a {\n", many)), "128 levels"},
		"interpolations":    {local(repeat(`"${`, many)), "128 levels"},
		"directives":        {local(`"` + repeat("%{/**/if a}", many/2)), "128 levels"},
		"JSON":              {text(repeat(`{"a":`, many)), "128 levels"},
		"in a JSON string":  {text(`{"locals": {"a": "${` + repeat("(", many) + `"}}`), "128 levels"},
		"negations":         {local(repeat("!", many) + "a"), "1000 operators"},
		"sum over lines":    {local("{for a in b : a => 1" + repeat("\n+1", many) + "}"), "1000 operators"},
		"splats":            {local("a" + repeat("[*]", many)), "1000 operators"},
		"lines":             {local("<<EOT\n" + repeat("\n", 3*many) + "EOT"), "times their lines"},
		"dollars":           {local(`"` + repeat("$ ", 2*many) + `"`), "times their lines"},
		"lines in JSON":     {text(`{"locals": {"a": "${a}` + repeat(`\n`, 3*many) + `"}}`), "times their lines"},
		"comments as lines": {local("(a" + repeat("#\n+a", many/2) + ")"), "1000 operators"},
		"exponent":          {local("1e999999999"), "1e±1000"},
		"exponent in JSON":  {text(`{"locals": {"a": 1E-999999999}}`), "1e±1000"},
		"digits":            {vars(repeat("9", 10*many)), "2000 characters"},
		"product":           {vars(`"x${1e999` + repeat("*1e999", 900) + `}"`), "1e±1000"},
		"number in quotes":  {vars(`"x${"1e999999999" % 7}"`), "1e±1000"},
		"index in quotes":   {vars(`[1]["1e999999999"]`), "1e±1000"},
		"division by zero":  {vars("1/0"), "1e±1000"},
		"nested loops": {
			vars(repeat("[for a in [0,1,2,3,4,5,6,7,8,9] : ", 12) + "a" + repeat("]", 12)), "250000 bytes",
		},
		"loops in a string": {
			vars(`"` + repeat("%{for a in [0,1,2,3]}", 30) + "x" + repeat("%{endfor}", 30) + `"`), "250000 bytes",
		},
		"large loop body": {
			vars("[for a in [" + repeat("1,", 1000) + "] : [" + repeat("1,", 1000) + "][0]]"), "250000 bytes",
		},
		"conditional": {vars("true ? [" + repeat("1,", 5000) + "] : []"), "250000 bytes"},
		"equality":    {vars("[" + repeat("1,", 5000) + "] == []"), "250000 bytes"},
		"splat of an index": {
			vars("[" + repeat("[1],", 1000) + "][*][[" + repeat("0,", 1000) + "][0]]"), "250000 bytes",
		},
		"loop over a name": {
			vars("[for a in [[" + repeat("1,", 99) + "]] : [for b in a : [for c in a : c]]]"), "250000 bytes",
		},
		"many small loops": {vars("[" + repeat("[for a in ["+repeat("1,", 100)+"] : a],", 100) + "]"), "250000 bytes"},
		"computed index":   {vars(`[1]["1e${600000000}"]`), "1e±1000"},
		"defaults in sets": {typed(nested(20, "set(object({a = optional(", "any", ", [{}, {}])}))")), "10 levels"},
		"defaults in lists": {
			typed(nested(9, "list(object({a = optional(", "any", ",[{},{},{},{}])}))")), "100000 values",
		},
		"doubling": {vars(repeat(`[for a in `, 60) + `["x"]` + repeat(` : "${a}${a}"]`, 60)), "250000 bytes"},
	} {
		t.Run(name, func(t *testing.T) {
			// hcl's lexer alone takes about 500 bytes for each token.
			if used := allocated(func() { wantError(t, c.read(), "limit", c.limit) }); used > 64<<20 {
				t.Errorf("allocated %d MiB", used>>20)
			}
		})
	}
}

// shapes are templates and values that grow along one dimension, by name. A size of n gives about n bytes.
var shapes = map[string]func(n int) error{
	"heredocs": func(n int) error {
		script := "<<-EOT\n" + strings.Repeat("  echo $HOME 100% ${var.a}\n\n", 200) + "EOT\n,"
		return readLocal("[" + strings.Repeat(script, n/len(script)) + "]")
	},
	"JSON scripts": func(n int) error {
		script := `"${var.a}` + strings.Repeat(`echo $HOME\n`, 400) + `",`
		return read(`{"locals": {"a": [` + strings.Repeat(script, n/len(script)) + `1]}}`)
	},
	"JSON variables": func(n int) error {
		return read(`{"variable": {` + numbered(n/32, `"v%d": {"type": "string"}, `) + `"z": {}}}`)
	},
	"resources": func(n int) error {
		return read(numbered(n/48, "resource \"a\" \"r%d\" {\n  b = \"${var.c}-d\"\n}\n"))
	},
	"loops in counts": func(n int) error {
		return read(numbered(n/180, "resource a b%d {\n count = "+
			strings.Repeat("[for a in [0,1,2,3,4,5,6,7,8,9] : ", 4)+"a]]]]\n}\n"))
	},
	"optional default": func(n int) error {
		return read(declaration("object({a = optional(list(string), [" + strings.Repeat(`"a", `, n/5) + "])})"))
	},
	"chain of locals": func(n int) error {
		var text strings.Builder
		for i := range n / 80 {
			fmt.Fprintf(&text, "resource a r%d {}\nlocals { l%[1]d = [local.l%d, a.r%[1]d.id] }\n", i+1, i)
		}
		return read(text.String() + fmt.Sprintf("locals { l0 = 0 }\noutput o { value = local.l%d }", n/80))
	},
	"set of values": func(n int) error {
		values, err := ParseValues(freshName(), []byte("zones = ["+numbered(n/10, `"%d",`)+"]"))
		if err != nil {
			return err
		}
		values.Encode()
		return parse(typedVariables).CheckValue("zones", values["zones"])
	},
}

var namesUsed int

// freshName returns a name under which nothing is cached.
func freshName() string {
	namesUsed++
	return fmt.Sprint("body", namesUsed)
}

func read(text string) error {
	t, err := Parse(freshName(), []byte(text))
	if err != nil {
		return err
	}
	t.Outputs()
	t.SHA256()
	return t.Check()
}

func readLocal(expression string) error { return read("locals {\n a = " + expression + "\n}") }

func TestWorkGrowsInStepWithTheInput(t *testing.T) {
	const small, factor = 24_000, 4
	for name, shape := range shapes {
		t.Run(name, func(t *testing.T) {
			cost := func(n int) uint64 { return allocated(func() { wantEqual(t, shape(n), nil) }) }
			if less, more := cost(small), cost(factor*small); more > 2*factor*less {
				t.Errorf("%d times the input allocates %d times as much", factor, more/less)
			}
		})
	}
}

func TestAnyStringThatCanBeSentInlineIsRead(t *testing.T) {
	const frame = "a = <<EOT\nEOT\n"
	lines := strings.Repeat("\n", MaxInlineBytes-len(frame))
	wantEqual(t, value("<<EOT\n"+lines+"EOT").AsString(), lines)
}
