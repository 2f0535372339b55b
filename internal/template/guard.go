package template

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// guard skims a text for what would make hcl overflow the stack or run for minutes. It cannot use hcl's
// lexer, which alone takes hundreds of megabytes for a megabyte of brackets. Syntax is left to the parser.
type guard struct {
	text      string
	pos       int
	depth     int
	operators int    // in the expressions that are open at pos
	fault     string // the limit that is broken at pos
}

var (
	faultNesting   = fmt.Sprintf("nesting is deeper than the limit of %d levels", MaxNesting)
	faultOperators = fmt.Sprintf("an expression has more than the limit of %d operators", MaxOperators)
	faultNumber    = fmt.Sprintf("a number is beyond the limit of %d characters or of 1e±%d", MaxNumberLength, MaxNumberExponent)

	heredocStart = regexp.MustCompile(`^<<-?([\pL\pM\pN\p{Pc}-]+)\n`)
	directive    = regexp.MustCompile(`^%\{~?\s*(if|for|endif|endfor)\b`)
	loopStart    = regexp.MustCompile(`^(?:\s|#.*\n|//.*\n|/\*(?s:.*?)\*/)*for\b`)
)

func (g *guard) more() bool { return g.pos < len(g.text) && g.fault == "" }

func (g *guard) rest() string { return g.text[g.pos:] }

func (g *guard) at(prefix string) bool { return strings.HasPrefix(g.rest(), prefix) }

func (g *guard) descend() {
	if g.depth++; g.depth > MaxNesting {
		g.fault = faultNesting
	}
}

func (g *guard) operator() {
	if g.operators++; g.operators > MaxOperators {
		g.fault = faultOperators
	}
}

// skipTo moves to the next occurrence of end, or to the end of the text.
func (g *guard) skipTo(end string) {
	before, _, _ := strings.Cut(g.rest(), end)
	g.pos += len(before)
}

// json skims a JSON text. Expressions in its strings are skimmed when they are parsed.
func (g *guard) json() {
	for inString := false; g.more(); g.pos++ {
		switch c := g.text[g.pos]; {
		case c == '"':
			inString = !inString
		case inString:
			if c == '\\' {
				g.pos++
			}
			inString = c != '\n'
		case c == '{' || c == '[':
			g.descend()
		case c == '}' || c == ']':
			g.depth = max(g.depth-1, 0)
		case isDigit(c):
			g.number()
			g.pos--
		}
	}
}

// code skims HCL up to and including the closing bracket. A comma ends an expression; so does a newline,
// if byLine is set.
func (g *guard) code(closing byte, byLine bool) {
	outer := g.operators
	defer func() { g.operators = outer }()
	for g.more() {
		switch c := g.text[g.pos]; {
		case c == ' ':
			g.pos++
		case isDigit(c):
			g.number()
		case isNameByte(c):
			for g.more() && (isNameByte(g.text[g.pos]) || g.text[g.pos] == '-') {
				g.pos++
			}
		case c == '#' || g.at("//"):
			g.skipTo("\n")
		case g.at("/*"):
			g.pos += len("/*")
			g.skipTo("*/")
			g.pos = min(g.pos+len("*/"), len(g.text))
		case g.at("<<") && heredocStart.MatchString(g.rest()):
			match := heredocStart.FindStringSubmatch(g.rest())
			g.pos += len(match[0])
			g.literal(false, match[1])
		default:
			g.pos++
			switch c {
			case closing:
				return
			case '"':
				g.literal(true, "")
			case '(':
				g.nested(')', false)
			case '[':
				g.operator()
				g.nested(']', false)
			case '{':
				g.nested('}', !loopStart.MatchString(g.rest()))
			case '!', '-', '+', '*', '/', '%', '?', '<', '>', '=', '&', '|':
				g.operator()
			case ',', '\n':
				if c == ',' || byLine {
					g.operators = outer
				}
			}
		}
	}
}

func (g *guard) nested(closing byte, byLine bool) {
	g.descend()
	g.code(closing, byLine)
	g.depth--
}

// literal skims a string template: a quoted one, a heredoc up to its marker, or else the rest of the text.
func (g *guard) literal(quoted bool, marker string) {
	outer := g.depth
	defer func() { g.depth = outer }()
	for g.more() {
		if marker != "" && g.text[g.pos-1] == '\n' {
			if line, _, _ := strings.Cut(g.rest(), "\n"); strings.TrimSpace(line) == marker {
				g.pos += len(line)
				return
			}
		}
		switch c := g.text[g.pos]; {
		case quoted && c == '"':
			g.pos++
			return
		case quoted && c == '\\':
			g.pos = min(g.pos+2, len(g.text))
		case c != '$' && c != '%':
			g.pos++
		case g.at("$${") || g.at("%%{"):
			g.pos += len("$${")
		case g.at("${") || g.at("%{"):
			g.interpolation(outer)
		default:
			g.pos++
		}
	}
}

// interpolation skims ${…} or %{…} in a string that began at the given depth.
func (g *guard) interpolation(stringDepth int) {
	if match := directive.FindStringSubmatch(g.rest()); match != nil {
		if strings.HasPrefix(match[1], "end") {
			g.depth = max(g.depth-1, stringDepth)
		} else {
			g.descend()
		}
	}
	g.pos += len("${")
	g.nested('}', false)
}

func (g *guard) number() {
	start := g.pos
	for g.more() && (isDigit(g.text[g.pos]) || g.at(".")) {
		g.pos++
	}
	if g.at("e") || g.at("E") {
		if g.pos++; g.at("+") || g.at("-") {
			g.pos++
		}
		for g.more() && isDigit(g.text[g.pos]) {
			g.pos++
		}
	}
	if hugeNumeral(g.text[start:g.pos]) {
		g.fault = faultNumber
	}
}

var numeral = regexp.MustCompile(`^[-+]?[0-9.]+(?:[eEpP][-+]?([0-9]+))?$`)

// hugeNumeral reports whether s spells a number that is too costly to convert or print.
func hugeNumeral(s string) bool {
	if len(s) <= MaxNumberLength && !strings.ContainsAny(s, "eEpP") {
		return false
	}
	match := numeral.FindStringSubmatch(s)
	if match == nil {
		return false
	}
	exponent, _ := strconv.Atoi(match[1]) // 0 if there is none, the largest int if it overflows
	return len(s) > MaxNumberLength || exponent > MaxNumberExponent
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isNameByte(c byte) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || isDigit(c) || c == '_' || c >= 0x80
}
