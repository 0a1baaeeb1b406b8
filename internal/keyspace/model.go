package keyspace

import (
	"slices"
	"sort"

	"github.com/lakescan/lakescan/storage"
)

// class groups the bytes that tend to stand in for each other in a name.
type class uint8

const (
	control class = iota
	punctuation
	digit
	lowerHex
	lower
	upperHex
	upper
	continuation
	lead
	classes
)

var classOf = func() (table [256]class) {
	for _, span := range []struct {
		first, last int
		class       class
	}{
		{' ', '~', punctuation}, {'0', '9', digit}, {'a', 'f', lowerHex}, {'g', 'z', lower}, {'A', 'F', upperHex},
		{'G', 'Z', upper}, {0x80, 0xBF, continuation}, {0xC2, 0xF4, lead},
	} {
		for c := span.first; c <= span.last; c++ {
			table[c] = span.class
		}
	}
	return table
}()

// place names a position in a way that carries over from one key to its cousins: by the
// punctuation before it, and by its offset in the word. The month of "dt=2024-03-09/" has
// the same place in every key, however long the names above it are.
type place struct {
	word   uint64
	offset int
}

func (p place) next(c byte) place {
	if classOf[c] <= punctuation {
		return place{word: (p.word^uint64(c))*1099511628211 + 1}
	}
	return place{p.word, p.offset + 1}
}

// tally counts, for each byte at one place, how often a listing passed over it after an earlier
// sibling, and how often keys were there.
type tally struct {
	passed, found           [256]float32
	classPassed, classFound [classes]float32
	branches                int
}

// alphabet is the set of bytes in which siblings have differed.
type alphabet struct {
	has  [256]bool
	size int
}

func (a *alphabet) add(c byte) {
	if !a.has[c] {
		a.has[c] = true
		a.size++
	}
}

// Names with random punctuation make up places without end. The model starts afresh at this many.
const maxPlaces = 2048

// model is what the pages so far have shown of the keys, seen as a trie of bytes.
type model struct {
	sorted [256]byte // the bytes in the store's order
	rank   [256]int  // the inverse

	tallies   map[place]*tally
	alphabets map[uint64]*alphabet
}

func newModel(order storage.Order) *model {
	m := &model{tallies: map[place]*tally{}, alphabets: map[uint64]*alphabet{}}
	for c := range m.sorted {
		m.sorted[c] = byte(c)
	}
	slices.SortFunc(m.sorted[:], func(a, b byte) int { return order.Compare(string([]byte{a}), string([]byte{b})) })
	for rank, c := range m.sorted {
		m.rank[c] = rank
	}
	return m
}

// stretch is a part of the key space that has been listed in full.
type stretch struct {
	// after is its exclusive start, of which only the first few bytes may be worth learning from.
	after string
	// invented says that after is a cut and not a key.
	invented bool
	// through is its inclusive end, or empty at the end of the prefix.
	through string
	// large is the fewest keys that make a node worth learning from.
	large int
}

// learn records the branches of a stretch that holds the given keys.
func (m *model) learn(s stretch, keys []storage.Object, prefixBytes int) {
	if len(m.tallies) > maxPlaces {
		clear(m.tallies)
		clear(m.alphabets)
	}
	m.visit(&s, keys, prefixBytes, place{}, true, true)
}

// visit learns from one node. atStart and atEnd say that the stretch's bounds lie below it.
func (m *model) visit(s *stretch, keys []storage.Object, depth int, at place, atStart, atEnd bool) {
	atStart, atEnd = atStart && depth < len(s.after), atEnd && depth < len(s.through)
	if !atStart && len(keys) < s.large {
		return
	}
	for len(keys) > 0 && len(keys[0].Key) <= depth {
		keys = keys[1:]
	}
	t := m.tallies[at]
	if t == nil {
		t = new(tally)
		m.tallies[at] = t
	}
	elder := -1 // the rank of the last child met
	if atStart {
		c := s.after[depth]
		n := m.count(keys, depth, c)
		m.visit(s, keys[:n], depth+1, at.next(c), true, atEnd && s.through[depth] == c)
		if elder = m.rank[c]; s.invented && depth == len(s.after)-1 {
			m.pass(t, elder, elder+1)
			if n > 0 {
				m.branch(t, at, c, c)
			}
		}
		keys = keys[n:]
	}
	for len(keys) > 0 {
		c := keys[0].Key[depth]
		n := max(1, m.count(keys, depth, c))
		if elder >= 0 {
			m.pass(t, elder+1, m.rank[c]+1)
			m.branch(t, at, m.sorted[elder], c)
		}
		m.visit(s, keys[:n], depth+1, at.next(c), false, atEnd && s.through[depth] == c)
		elder, keys = m.rank[c], keys[n:]
	}
	if atEnd && elder >= 0 {
		m.pass(t, elder+1, m.rank[s.through[depth]])
	} else if elder >= 0 {
		m.pass(t, elder+1, len(m.sorted))
	}
}

// count returns how many of the sorted keys have c, or a lower byte, at depth.
func (m *model) count(keys []storage.Object, depth int, c byte) int {
	above := func(i int) bool { return len(keys[i].Key) > depth && m.rank[keys[i].Key[depth]] > m.rank[c] }
	if len(keys) == 0 || !above(len(keys)-1) {
		return len(keys)
	}
	return sort.Search(len(keys), above)
}

func (m *model) pass(t *tally, fromRank, toRank int) {
	for rank := fromRank; rank < toRank; rank++ {
		c := m.sorted[rank]
		t.passed[c]++
		t.classPassed[classOf[c]]++
	}
}

func (m *model) branch(t *tally, at place, elder, c byte) {
	t.found[c]++
	t.classFound[classOf[c]]++
	t.branches++
	letters := m.alphabets[at.word]
	if letters == nil {
		letters = new(alphabet)
		m.alphabets[at.word] = letters
	}
	letters.add(elder)
	letters.add(c)
}
