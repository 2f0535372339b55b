package template

import (
	"fmt"
	"math"
	"strings"
	"unicode"
	"unicode/utf8"
)

// hcl cuts a string into pieces at every line end, $ and %, and takes quadratic time to join them again:
// seconds for a script or a certificate bundle that fills a template. So the parser is given each long
// string respelt as a quoted one in which those characters are escaped. What is sent does not change.

// longString is the number of pieces from which a string is respelt.
const longString = 64

var faultTrimmed = fmt.Sprintf("a string that trims white space with ~ has more than the limit of %d lines, $ and %% signs", MaxTrimmedPieces)

// stringShape is the outline of a string template.
type stringShape struct {
	runs   []span // of literal text; an interpolation stands between each two
	pieces int
	trims  bool // an interpolation has a ~, whose reach depends on the pieces
}

func (g *guard) quoted() {
	shape := g.literal(true, func() bool { return g.at(`"`) })
	if g.shouldRespell(shape) {
		for _, run := range shape.runs {
			g.edits = append(g.edits, edit{run, escapeQuoted.Replace(g.text[run.start:run.end])})
		}
	}
	g.pos = min(g.pos+len(`"`), len(g.text))
}

// bare skims a text that is a string template from start to end, and reports whether the edits quote it.
func (g *guard) bare() (quoted bool) {
	shape := g.literal(false, func() bool { return false })
	if quoted = g.shouldRespell(shape); quoted {
		g.quote(span{0, len(g.text)}, shape, 0)
	}
	return quoted
}

func (g *guard) heredoc(opening, marker string) {
	start := g.pos
	g.pos += len(opening)
	line := func() string { text, _, _ := strings.Cut(g.rest(), "\n"); return text }
	shape := g.literal(false, func() bool { return g.text[g.pos-1] == '\n' && strings.TrimSpace(line()) == marker })
	if g.fault == "" && !g.more() {
		g.pos, g.fault = start, "this heredoc is never closed: no later line holds its marker alone"
		return
	}
	g.pos += len(line())
	if g.shouldRespell(shape) {
		indent := 0
		if strings.HasPrefix(opening, "<<-") {
			indent = g.commonIndent(shape)
		}
		g.quote(span{start, g.pos}, shape, indent)
	}
}

// literal skims the content of a string template, up to its end.
func (g *guard) literal(backslashes bool, atEnd func() bool) (shape stringShape) {
	depth, start := g.depth, g.pos
	for g.more() && !atEnd() {
		switch c := g.text[g.pos]; {
		case c == '\\' && backslashes:
			g.pos = min(g.pos+2, len(g.text))
		case c != '$' && c != '%' && c != '\n':
			g.pos++
		case g.at("${") || g.at("%{"):
			shape.runs = append(shape.runs, span{start, g.pos})
			shape.trims = g.interpolation(depth) || shape.trims
			start = g.pos
		case g.at("$${") || g.at("%%{"):
			g.pos += len("$${")
			shape.pieces++
		default:
			g.pos++
			shape.pieces++
		}
	}
	g.depth = depth
	if len(shape.runs) > 0 || shape.pieces >= longString {
		shape.runs = append(shape.runs, span{start, g.pos})
	}
	return shape
}

// interpolation skims ${…} or %{…} in a string that began at the given depth.
func (g *guard) interpolation(stringDepth int) (trims bool) {
	directive := g.at("%")
	g.pos += len("${")
	trims = g.at("~")
	switch keyword := g.nested('}', false); {
	case !directive:
	case keyword == "if" || keyword == "for":
		g.descend()
	case keyword == "endif" || keyword == "endfor":
		g.depth = max(g.depth-1, stringDepth)
	}
	return trims || strings.HasSuffix(g.text[:g.pos], "~}")
}

func (g *guard) shouldRespell(shape stringShape) bool {
	if shape.trims && shape.pieces > MaxTrimmedPieces {
		g.fault = faultTrimmed
	}
	return g.fault == "" && !shape.trims && shape.pieces >= longString
}

var (
	sigilEscapes = []string{"$${", `\u0024{`, "%%{", `\u0025{`, "$", `\u0024`, "%", `\u0025`}
	escapeQuoted = strings.NewReplacer(append([]string{`\\`, `\\`, `\$`, `\$`, `\%`, `\%`}, sigilEscapes...)...)
	escapeBare   = strings.NewReplacer(append([]string{`\`, `\\`, `"`, `\"`, "\n", `\n`, "\r", `\r`}, sigilEscapes...)...)
)

// quote respells a heredoc or a bare template, less its indent. The line ends that it escapes reappear
// where they mean nothing, inside the next interpolation or after the string, so no code changes its line.
func (g *guard) quote(whole span, shape stringShape, indent int) {
	for i, run := range shape.runs {
		var text strings.Builder
		replaced := run
		if i == 0 {
			text.WriteString(`"`)
			replaced.start = whole.start
		}
		startsLine := i == 0
		for line := range strings.Lines(g.text[run.start:run.end]) {
			if startsLine && !isBlankLine(line) {
				line = dropRunes(line, indent)
			}
			text.WriteString(escapeBare.Replace(line))
			startsLine = true
		}
		if i == len(shape.runs)-1 {
			text.WriteString(`"`)
			replaced.end = whole.end
		} else {
			replaced.end += len("${")
			text.WriteString(g.text[run.end:replaced.end])
		}
		text.WriteString(strings.Repeat("\n", strings.Count(g.text[replaced.start:replaced.end], "\n")))
		g.edits = append(g.edits, edit{replaced, text.String()})
	}
}

// commonIndent returns the number of spaces that <<- takes off every line that is not blank.
func (g *guard) commonIndent(shape stringShape) int {
	indent := math.MaxInt
	for i, run := range shape.runs {
		text := g.text[run.start:run.end]
		if i < len(shape.runs)-1 {
			text += "$" // the interpolation, which is no blank
		}
		startsLine := i == 0
		for line := range strings.Lines(text) {
			if startsLine && !isBlankLine(line) {
				spaces := line[:len(line)-len(strings.TrimLeftFunc(line, unicode.IsSpace))]
				indent = min(indent, utf8.RuneCountInString(spaces))
			}
			startsLine = true
		}
	}
	return indent
}

func isBlankLine(line string) bool {
	return strings.HasSuffix(line, "\n") && strings.TrimSpace(line) == ""
}

func dropRunes(s string, n int) string {
	for ; n > 0 && s != ""; n-- {
		_, size := utf8.DecodeRuneInString(s)
		s = s[size:]
	}
	return s
}
