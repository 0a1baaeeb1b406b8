package cli

import (
	"strconv"

	"github.com/lakescan/lakescan/internal/human"
)

// byteSize is a flag that takes a size with a unit.
type byteSize int64

func (b *byteSize) String() string { return strconv.FormatInt(int64(*b), 10) }

func (b *byteSize) Type() string { return "size" }

func (b *byteSize) Set(text string) error {
	n, err := human.ParseBytes(text)
	*b = byteSize(n)
	return err
}
