// Package xmlscan walks an XML document in memory without allocating.
//
// It exists because encoding/xml takes over ten times as long on a page of a listing. It checks
// that elements nest and close, and accepts control characters, which stores do send in keys.
package xmlscan

import (
	"bytes"
	"errors"
	"strconv"
	"unicode/utf8"
)

const maxDepth = 32

var errMalformed = errors.New("malformed XML")

// Scanner is a cursor in one document. After the first error every method returns nothing.
type Scanner struct {
	rest  []byte
	err   error
	open  [maxDepth][]byte
	depth int
	text  []byte

	// The start tag that Next passed last, without its brackets.
	tag                []byte
	nameStart, nameEnd int
	selfClosed         bool
}

// New returns a scanner placed before the root element.
func New(document []byte) *Scanner { return &Scanner{rest: document} }

// Err returns the first error. A document that ends inside an element is one.
func (s *Scanner) Err() error { return s.err }

// Next enters the next child of the current element. If there is none, it leaves the current
// element and returns false. A child is left by Text, by Skip, or by calling Next until it is false.
func (s *Scanner) Next() bool {
	_, entered := s.advance(false)
	return entered
}

// Name returns the name of the element just entered, without its namespace prefix.
func (s *Scanner) Name() []byte { return s.tag[s.nameStart:s.nameEnd] }

// Attributes returns the raw attributes of the element just entered.
func (s *Scanner) Attributes() []byte { return s.tag[s.nameEnd:] }

// Text leaves the current element and returns its content, which is valid until the next call.
func (s *Scanner) Text() []byte {
	text, entered := s.advance(true)
	if entered {
		s.fail()
	}
	return text
}

// Skip leaves the current element, whatever it holds.
func (s *Scanner) Skip() {
	for depth := s.depth; s.err == nil && s.depth >= depth; {
		s.advance(false)
	}
}

func (s *Scanner) fail() { s.err, s.rest, s.selfClosed = errMalformed, nil, false }

// advance passes the next start or end tag, and returns the text before it if keep is set.
func (s *Scanner) advance(keep bool) (text []byte, entered bool) {
	if s.selfClosed {
		s.selfClosed = false
		s.depth--
		return nil, false
	}
	s.text = s.text[:0]
	for {
		at := 0
		if len(s.rest) == 0 || s.rest[0] != '<' {
			at = bytes.IndexByte(s.rest, '<')
		}
		if at < 0 || at+1 == len(s.rest) {
			s.fail()
			return nil, false
		}
		run, kind := s.rest[:at], s.rest[at+1]
		s.rest = s.rest[at+1:]
		if keep && kind == '/' && len(s.text) == 0 && bytes.IndexByte(run, '&') < 0 {
			s.leave()
			return run, false
		}
		if keep {
			s.unescape(run)
		}
		switch kind {
		case '/':
			s.leave()
			return s.text, false
		case '?', '!':
			s.passMarkup()
		default:
			s.enter()
			return nil, s.err == nil
		}
	}
}

var endsName = [256]bool{' ': true, '\t': true, '\r': true, '\n': true, '>': true, '/': true, ':': true}

func (s *Scanner) enter() {
	tag, nameStart, nameEnd := s.rest, 0, 0
	for i, c := range tag {
		if !endsName[c] {
			continue
		}
		if c != ':' {
			nameEnd = i
			break
		}
		nameStart = i + 1
	}
	end := nameEnd
	for end < len(tag) && tag[end] != '>' {
		if c := tag[end]; c == '"' || c == '\'' {
			end += 1 + bytes.IndexByte(tag[end+1:], c)
		}
		end++
	}
	if nameEnd == 0 || end == len(tag) || s.depth == maxDepth {
		s.fail()
		return
	}
	s.open[s.depth] = tag[:nameEnd]
	s.depth++
	s.tag, s.nameStart, s.nameEnd = tag[:end], nameStart, nameEnd
	s.selfClosed, s.rest = tag[end-1] == '/', tag[end+1:]
}

func (s *Scanner) leave() {
	if s.depth == 0 || s.err != nil || !bytes.HasPrefix(s.rest[1:], s.open[s.depth-1]) {
		s.fail()
		return
	}
	s.depth--
	end := 1 + len(s.open[s.depth])
	for end < len(s.rest) && s.rest[end] <= ' ' {
		end++
	}
	if end == len(s.rest) || s.rest[end] != '>' {
		s.fail()
		return
	}
	s.rest = s.rest[end+1:]
}

// passMarkup passes a declaration, a comment or a CDATA section, whose content is text.
func (s *Scanner) passMarkup() {
	for _, markup := range [][2]string{{"?", "?>"}, {"!--", "-->"}, {"![CDATA[", "]]>"}} {
		inside, opened := bytes.CutPrefix(s.rest, []byte(markup[0]))
		if !opened {
			continue
		}
		if content, rest, closed := bytes.Cut(inside, []byte(markup[1])); closed {
			if markup[1] == "]]>" {
				s.text = append(s.text, content...)
			}
			s.rest = rest
			return
		}
	}
	s.fail()
}

func (s *Scanner) unescape(run []byte) {
	for {
		start := bytes.IndexByte(run, '&')
		if start < 0 {
			s.text = append(s.text, run...)
			return
		}
		name, rest, closed := bytes.Cut(run[start+1:], []byte{';'})
		char, known := entity(name)
		if !closed || !known {
			s.fail()
			return
		}
		s.text, run = utf8.AppendRune(append(s.text, run[:start]...), char), rest
	}
}

func entity(name []byte) (rune, bool) {
	switch string(name) {
	case "quot", "#34":
		return '"', true
	case "amp":
		return '&', true
	case "lt":
		return '<', true
	case "gt":
		return '>', true
	case "apos":
		return '\'', true
	}
	digits, numeric := bytes.CutPrefix(name, []byte{'#'})
	base := 10
	if hex, ok := bytes.CutPrefix(digits, []byte{'x'}); ok {
		digits, base = hex, 16
	}
	code, err := strconv.ParseUint(string(digits), base, 31)
	return rune(code), numeric && err == nil && utf8.ValidRune(rune(code))
}
