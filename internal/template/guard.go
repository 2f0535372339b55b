package template

import (
	"fmt"
	"regexp"
	"strings"
)

// guard skims a text for what would make hcl overflow the stack or run for minutes. It cannot use hcl's
// lexer, which alone takes hundreds of megabytes for a megabyte of brackets. Syntax is left to the parser.
type guard struct {
	text      string
	pos       int
	depth     int
	operators int    // in the expressions that are open at pos
	fault     string // why the text is refused at pos
	edits     edits  // that make its long strings quick to parse
}

var (
	faultNesting   = fmt.Sprintf("nesting is deeper than the limit of %d levels", MaxNesting)
	faultOperators = fmt.Sprintf("an expression has more than the limit of %d operators", MaxOperators)
	faultNumber    = fmt.Sprintf("a number is beyond the limit of %d characters or of 1e±%d", MaxNumberLength, MaxNumberExponent)

	heredocStart = regexp.MustCompile(`^<<-?([\pL\pM\pN\p{Pc}-]+)([ \t]*)\n`)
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

// code skims HCL up to and including the closing bracket, and returns the first name in it. A comma ends
// an expression; so does a newline, if byLine is set.
func (g *guard) code(closing byte, byLine bool) (firstName string) {
	outer := g.operators
	defer func() { g.operators = outer }()
	for g.more() {
		switch c := g.text[g.pos]; {
		case c == ' ':
			g.pos++
		case c == closing:
			g.pos++
			return firstName
		case c == '}' && closing != 0:
			return firstName // like hcl, let a brace close what was left open inside it
		case c == ',' || c == '\n' && byLine:
			g.pos++
			g.operators = outer
		case isDigit(c):
			g.number()
		case isNameByte(c):
			if name := g.name(); firstName == "" {
				firstName = name
				byLine = byLine && (name != "for" || closing == 0)
			}
		default:
			g.symbol()
		}
	}
	return firstName
}

func (g *guard) name() string {
	start := g.pos
	for g.more() && (isNameByte(g.text[g.pos]) || g.text[g.pos] == '-') {
		g.pos++
	}
	return g.text[start:g.pos]
}

// symbol skims a punctuation mark, and whatever it opens.
func (g *guard) symbol() {
	switch {
	case g.at("#") || g.at("//"):
		comment, _, _ := strings.Cut(g.rest(), "\n")
		g.pos += len(comment)
		return
	case g.at("/*"):
		if comment, _, closed := strings.Cut(g.rest()[len("/*"):], "*/"); closed {
			g.pos += len("/*") + len(comment) + len("*/")
		} else {
			g.fault = "this comment is never closed with */"
		}
		return
	case g.at("<<"):
		if match := heredocStart.FindStringSubmatch(g.rest()); match != nil && match[2] != "" {
			g.fault = "there is white space after the marker that opens this heredoc, which Terraform does not allow"
			return
		} else if match != nil {
			g.heredoc(match[0], match[1])
			return
		}
	}
	g.pos++
	switch g.text[g.pos-1] {
	case '"':
		g.quoted()
	case '(':
		g.nested(')', false)
	case '[':
		g.operator()
		g.nested(']', false)
	case '{':
		g.nested('}', true)
	case '!', '-', '+', '*', '/', '%', '?', '<', '>', '=', '&', '|':
		g.operator()
	}
}

func (g *guard) nested(closing byte, byLine bool) (firstName string) {
	g.descend()
	defer func() { g.depth-- }()
	return g.code(closing, byLine)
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

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isNameByte(c byte) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || isDigit(c) || c == '_' || c >= 0x80
}
