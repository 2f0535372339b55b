package template

import (
	"bytes"
	"fmt"
	"regexp"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

var (
	nestedTooDeep     = fmt.Sprintf("nesting is deeper than the limit of %d levels", MaxNesting)
	tooManyOperators  = fmt.Sprintf("an expression has more than the limit of %d operators", MaxOperators)
	tooMuchStringWork = fmt.Sprintf("strings are beyond the limit of %d for their bytes times their lines, "+
		"$ and %% signs; split the longest into several", int64(MaxStringWork))
)

// spacedMarker matches a slip that hcl reports only as an invalid expression.
var spacedMarker = regexp.MustCompile(`^<<-?[\pL\pN_-]+[ \t]+\r?\n`)

const spaceAfterMarker = "there is white space after the marker that opens this heredoc, " +
	"which Terraform does not allow"

// guard refuses the texts of one file that would make hcl's parser overflow the stack or run for minutes.
type guard struct {
	levels []level
	// hcl cuts a string at every line end, $ and %, and copies all that it has so far to join each piece.
	stringWork int64
}

// level is the inside of a bracket, string or interpolation, or the text as a whole.
type level struct {
	opening    hclsyntax.Token
	depth      int
	keyword    string // the first name in it
	operators  int    // in the current expression, and in those around it
	joins      int    // between the pieces of a string
	directives int    // %{if} and %{for} that are open in a string
}

var closingOf = map[hclsyntax.TokenType]hclsyntax.TokenType{
	hclsyntax.TokenOBrace:          hclsyntax.TokenCBrace,
	hclsyntax.TokenOBrack:          hclsyntax.TokenCBrack,
	hclsyntax.TokenOParen:          hclsyntax.TokenCParen,
	hclsyntax.TokenOQuote:          hclsyntax.TokenCQuote,
	hclsyntax.TokenOHeredoc:        hclsyntax.TokenCHeredoc,
	hclsyntax.TokenTemplateInterp:  hclsyntax.TokenTemplateSeqEnd,
	hclsyntax.TokenTemplateControl: hclsyntax.TokenTemplateSeqEnd,
}

// textKind is what a text is as a whole.
type textKind int

const (
	bodyText textKind = iota
	expressionText
	templateText
)

// commentEnd follows a text to close any open comment. Without it, the lexer searches to the end from every /*.
const commentEnd = "\n#*/"

func (g *guard) check(text string, kind textKind, start hcl.Pos) hcl.Diagnostics {
	lex, whole := hclsyntax.LexConfig, hclsyntax.Token{Range: hcl.Range{Start: start}}
	switch kind {
	case bodyText:
		whole.Type = hclsyntax.TokenOBrace
	case expressionText:
		whole.Type = hclsyntax.TokenOParen
	case templateText:
		lex, whole.Type = hclsyntax.LexTemplate, hclsyntax.TokenOQuote
	}
	tokens, diags := lex([]byte(text+commentEnd), "", start)
	g.levels = append(g.levels[:0], level{opening: whole})
	end := start.Byte + len(text)
	for i, token := range tokens {
		if token.Range.Start.Byte >= end {
			break
		}
		isBlockComment := token.Type == hclsyntax.TokenComment && bytes.HasPrefix(token.Bytes, []byte("/*"))
		if isBlockComment && token.Range.End.Byte > end {
			return refusalAt(token.Range.Start.Line, "this comment is never closed with */")
		}
		reachedLexerError := diags.HasErrors() && token.Range.Start.Byte >= diags[0].Subject.Start.Byte
		if reachedLexerError {
			return diags
		}
		rest := text[token.Range.Start.Byte-start.Byte:]
		if token.Type == hclsyntax.TokenLessThan && spacedMarker.MatchString(rest) {
			return refusalAt(token.Range.Start.Line, spaceAfterMarker)
		}
		if problem := g.step(token, tokens[max(i-1, 0)]); problem != "" {
			return refusalAt(token.Range.Start.Line, problem)
		}
	}
	return g.checkOpenLevels(end)
}

func (g *guard) checkOpenLevels(end int) hcl.Diagnostics {
	for _, open := range g.levels {
		line := open.opening.Range.Start.Line
		if open.opening.Type == hclsyntax.TokenOHeredoc {
			return refusalAt(line, "this heredoc is never closed: no later line holds its marker alone")
		}
		if problem := g.countStringWork(open, end); problem != "" {
			return refusalAt(line, problem)
		}
	}
	return nil
}

func (g *guard) current() *level { return &g.levels[len(g.levels)-1] }

func (g *guard) step(token, previous hclsyntax.Token) (problem string) {
	current := g.current()
	switch token.Type {
	case hclsyntax.TokenOBrack:
		current.operators++ // it may be an index
		g.enter(token, current.depth+current.directives+1)
	case hclsyntax.TokenOBrace, hclsyntax.TokenOParen, hclsyntax.TokenTemplateInterp, hclsyntax.TokenTemplateControl:
		g.enter(token, current.depth+current.directives+1)
	case hclsyntax.TokenOQuote, hclsyntax.TokenOHeredoc:
		g.enter(token, current.depth)
	case hclsyntax.TokenCBrace, hclsyntax.TokenCBrack, hclsyntax.TokenCParen,
		hclsyntax.TokenCQuote, hclsyntax.TokenCHeredoc, hclsyntax.TokenTemplateSeqEnd:
		return g.leave(token)
	case hclsyntax.TokenQuotedLit, hclsyntax.TokenStringLit:
		if previous.Type == token.Type {
			current.joins++
		}
	case hclsyntax.TokenIdent:
		if current.keyword == "" {
			current.keyword = string(token.Bytes)
		}
	case hclsyntax.TokenNumberLit:
		if hugeNumeral(string(token.Bytes)) {
			return numberTooLarge
		}
	case hclsyntax.TokenComma:
		g.endExpression()
	case hclsyntax.TokenNewline, hclsyntax.TokenComment:
		isLoop := current.keyword == "for" && len(g.levels) > 1
		hasExpressionPerLine := current.opening.Type == hclsyntax.TokenOBrace && !isLoop
		if hasExpressionPerLine && bytes.HasSuffix(token.Bytes, []byte("\n")) {
			g.endExpression()
		}
	case hclsyntax.TokenEqual, hclsyntax.TokenDot, hclsyntax.TokenColon:
	default:
		current.operators++
	}
	switch {
	case g.current().depth > MaxNesting:
		return nestedTooDeep
	case g.current().operators > MaxOperators:
		return tooManyOperators
	}
	return ""
}

func (g *guard) enter(opening hclsyntax.Token, depth int) {
	g.levels = append(g.levels, level{opening: opening, depth: depth, operators: g.current().operators})
}

func (g *guard) endExpression() {
	g.current().operators = 0
	if len(g.levels) > 1 {
		g.current().operators = g.levels[len(g.levels)-2].operators
	}
}

func (g *guard) leave(closing hclsyntax.Token) (problem string) {
	if len(g.levels) == 1 {
		return "this closing bracket has no opening one"
	}
	left := *g.current()
	if closing.Type != closingOf[left.opening.Type] {
		// The parser would recover and read on, to a depth that cannot be told from here.
		line := left.opening.Range.Start.Line
		return fmt.Sprintf("this closing bracket does not match the one opened on line %d", line)
	}
	g.levels = g.levels[:len(g.levels)-1]
	if left.opening.Type == hclsyntax.TokenTemplateControl {
		switch left.keyword {
		case "if", "for":
			g.current().directives++
		case "endif", "endfor":
			g.current().directives = max(g.current().directives-1, 0)
		}
	}
	return g.countStringWork(left, closing.Range.Start.Byte)
}

func (g *guard) countStringWork(l level, end int) (problem string) {
	g.stringWork += int64(l.joins) * int64(end-l.opening.Range.Start.Byte)
	if g.stringWork > MaxStringWork {
		return tooMuchStringWork
	}
	return ""
}
