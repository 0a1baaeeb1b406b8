package keyspace

// chances returns, for each byte, how likely a sibling of key[:depth+1] is to end in it, and whether
// keys have been seen to differ at that place. Each kind of evidence corrects the more general one
// before it: the word's spelling, the class of the byte at this place, the byte itself at this place,
// and the siblings of this very node.
func (m *model) chances(at place, key string, depth int) (chances [256]float64, proven bool) {
	own := key[depth]
	chances = prior(at, own, m.alphabets[at.word])
	if t := m.tallies[at]; t != nil {
		m.weighPlace(&chances, t, Alpha, Beta)
		proven = t.branches > 0
	}
	if at.offset > 0 {
		at.after = key[depth-1]
		if t := m.tallies[at]; t != nil {
			m.weighPlace(&chances, t, Alpha2, Beta2)
		}
	}
	if n := m.nodes[key[:depth]]; n != nil {
		weighNode(&chances, n)
		proven = proven || n.found != byteSet{}
	}
	chances[own] = 0
	return chances, proven
}

// prior is the chance of each sibling before any has been seen at a place. Digits count, hashes vary,
// and names stay as they are, though another name may follow.
func prior(at place, own byte, alphabet byteSet) (chances [256]float64) {
	rare := PRare
	if at.offset == 0 {
		rare = PRare0
	}
	byClass := [classes]float64{punctuation: rare / 10, digit: rare, lowerHex: rare, lower: rare, upperHex: rare / 4, upper: rare / 4, lead: rare / 10}
	switch class := classOf[own]; {
	case class == continuation:
		byClass = [classes]float64{continuation: PCont}
	case at.style == hexadecimal:
		byClass[digit], byClass[lowerHex] = PHex, PHex
	case class == digit:
		byClass[digit] = PDigit
	}
	inAlphabet := PLetters
	if at.style == name {
		inAlphabet = PName
	}
	known := alphabet.size() >= 4 && (alphabet.has(own) || alphabet.has(own+1))
	for c, class := range classOf {
		if chances[c] = byClass[class]; known && chances[c] > 0 && alphabet.has(byte(c)) {
			chances[c] = max(chances[c], inAlphabet)
		}
	}
	return chances
}

func (m *model) weighPlace(chances *[256]float64, t *tally, alpha, beta float64) {
	var passed [256]float64
	var classPassed, classFound [classes]float64
	var times int32
	for rank, c := range m.sorted {
		times += t.steps[rank]
		passed[c] = float64(times)
		classPassed[classOf[c]] += passed[c]
		classFound[classOf[c]] += float64(t.found[c])
	}
	for c, chance := range chances {
		if chance > 0 {
			if class := classOf[c]; class != lead && class != punctuation {
				chance = (classFound[class] + beta*chance) / (classPassed[class] + beta)
			}
			chances[c] = (float64(t.found[c]) + alpha*chance) / (passed[c] + alpha)
		}
	}
}

// weighNode scales each class by how far the node has beaten or missed the chances so far.
func weighNode(chances *[256]float64, n *node) {
	var expected, found [classes]float64
	for c, class := range classOf {
		if n.passed.has(byte(c)) {
			expected[class] += chances[c]
		}
		if n.found.has(byte(c)) {
			found[class]++
		}
	}
	for c, class := range classOf {
		chances[c] = min(1, chances[c]*(found[class]+Gamma)/(expected[class]+Gamma))
	}
}
