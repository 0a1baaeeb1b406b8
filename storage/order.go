package storage

import (
	"cmp"
	"strings"
	"unicode/utf8"
)

// Order is the order in which a store lists its keys.
type Order int

const (
	// Unordered stores promise no order: local disks and S3 directory buckets.
	Unordered Order = iota
	// ByteOrder sorts by UTF-8 bytes: S3 and GCS.
	ByteOrder
	// UTF16Order sorts by UTF-16 code units: Azure accounts with a flat namespace.
	UTF16Order
	// SegmentOrder is UTF16Order with "/" lowest, a depth-first walk: ADLS Gen2.
	SegmentOrder
)

// Compare returns -1, 0 or +1 as a lists before, with or after b. Unordered compares bytes.
func (o Order) Compare(a, b string) int {
	if o != UTF16Order && o != SegmentOrder {
		return strings.Compare(a, b)
	}
	for i := range min(len(a), len(b)) {
		if a[i] != b[i] {
			return cmp.Compare(o.rank(a[i]), o.rank(b[i]))
		}
	}
	return cmp.Compare(len(a), len(b))
}

// rank places the first byte in which two keys differ. UTF-16 and UTF-8 disagree in one place only:
// U+E000 to U+FFFF, whose lead bytes are 0xEE and 0xEF, sort after the four-byte characters.
func (o Order) rank(c byte) int {
	switch {
	case c == '/' && o == SegmentOrder:
		return -1
	case c == 0xEE || c == 0xEF:
		return int(c) + utf8.RuneSelf
	}
	return int(c)
}
