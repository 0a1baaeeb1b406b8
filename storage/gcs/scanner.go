package gcs

import (
	"bytes"
	"encoding/json"
	"errors"
)

const maxDepth = 32

var errMalformed = errors.New("malformed JSON")

// scanner walks a JSON document in memory, several times faster than encoding/json.
// After the first error every method returns nothing.
type scanner struct {
	rest []byte
	err  error
}

func (s *scanner) fail(err error) {
	if err != nil && s.err == nil {
		s.err, s.rest = err, nil
	}
}

// peek returns the first byte of the next token, or 0 at the end.
func (s *scanner) peek() byte {
	for i, c := range s.rest {
		if c > ' ' {
			s.rest = s.rest[i:]
			return c
		}
	}
	return 0
}

func (s *scanner) accept(c byte) bool {
	if s.peek() != c {
		return false
	}
	s.rest = s.rest[1:]
	return true
}

func (s *scanner) expect(c byte) {
	if !s.accept(c) {
		s.fail(errMalformed)
	}
}

// open enters an object or an array, and reports whether it has a first member. A null has none.
func (s *scanner) open(opening, closing byte) bool {
	if s.acceptNull() {
		return false
	}
	s.expect(opening)
	return s.err == nil && !s.accept(closing)
}

// next reports whether another member follows, and otherwise leaves the object or array.
func (s *scanner) next(closing byte) bool {
	if s.accept(',') {
		return true
	}
	s.expect(closing)
	return false
}

func (s *scanner) acceptNull() (found bool) {
	if s.peek() == 'n' {
		s.rest, found = bytes.CutPrefix(s.rest, []byte("null"))
	}
	return found
}

func (s *scanner) name() []byte {
	name := s.scalar()
	s.expect(':')
	return name
}

// scalar returns the content of a string, the spelling of a number or a boolean, or nil for null.
func (s *scanner) scalar() []byte {
	if s.peek() == '"' {
		return s.quoted()
	}
	if s.acceptNull() {
		return nil
	}
	end := bytes.IndexAny(s.rest, ",]} \t\r\n")
	if end < 1 {
		s.fail(errMalformed)
		return nil
	}
	word := s.rest[:end]
	s.rest = s.rest[end:]
	return word
}

func (s *scanner) quoted() []byte {
	inside := s.rest[1:]
	if end := bytes.IndexByte(inside, '"'); end >= 0 && bytes.IndexByte(inside[:end], '\\') < 0 {
		s.rest = inside[end+1:]
		return inside[:end]
	}
	end := 0
	for ; end < len(inside) && inside[end] != '"'; end++ {
		if inside[end] == '\\' {
			end++
		}
	}
	var text string
	if end >= len(inside) || json.Unmarshal(s.rest[:end+2], &text) != nil {
		s.fail(errMalformed)
		return nil
	}
	s.rest = inside[end+1:]
	return []byte(text)
}

// skip passes one value of any type.
func (s *scanner) skip(depth int) {
	switch first := s.peek(); {
	case depth == maxDepth:
		s.fail(errMalformed)
	case first == '{':
		for more := s.open('{', '}'); more; more = s.next('}') {
			s.name()
			s.skip(depth + 1)
		}
	case first == '[':
		for more := s.open('[', ']'); more; more = s.next(']') {
			s.skip(depth + 1)
		}
	default:
		s.scalar()
	}
}
