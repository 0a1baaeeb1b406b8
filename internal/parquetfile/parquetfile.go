// Package parquetfile opens a Parquet file from a store for reading its rows with parquet-go.
package parquetfile

import (
	"errors"
	"fmt"
	"io"

	"github.com/parquet-go/parquet-go"

	"github.com/lakescan/lakescan/parquetmeta"
)

const (
	// tailBytes of a file come in the first request, which is all of a small file.
	tailBytes = 4 << 20
	// bufferBytes is the size of each request for a column's pages.
	bufferBytes = 2 << 20
	// parquet-go keeps about a kilobyte for each column chunk, however short it is in the footer.
	maxChunks = 1 << 20
)

// Open checks the footer before parquet-go sees it, since parquet-go trusts its counts and nesting,
// and a damaged one can end the process. A bad file gives one of parquetmeta's errors.
//
// A damaged page can still make parquet-go panic, so read rows under Recover.
func Open(r io.ReaderAt, size int64) (file *parquet.File, err error) {
	defer Recover(&err)
	cached := &tailCache{source: r, start: size}
	if err := cached.extend(max(0, size-tailBytes)); err != nil {
		return nil, err
	}
	footer, err := parquetmeta.Read(cached, size)
	if err != nil {
		return nil, err
	}
	if chunks := footer.Columns * max(1, len(footer.RowGroups)); chunks > maxChunks {
		return nil, fmt.Errorf("%w: its %d column chunks are over the limit of %d", parquetmeta.ErrCorrupt, chunks, maxChunks)
	}
	cached.fixed = true
	file, err = parquet.OpenFile(cached, size, parquet.SkipMagicBytes(true), parquet.SkipPageIndex(true),
		parquet.SkipBloomFilters(true), parquet.ReadBufferSize(int(min(size, bufferBytes))))
	if err != nil {
		return nil, fmt.Errorf("%w: %w", parquetmeta.ErrCorrupt, err)
	}
	return file, nil
}

// Recover, when deferred, turns a panic into an error that says the file is corrupt.
func Recover(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("%w: %v", parquetmeta.ErrCorrupt, cause)
	}
}

// tailCache keeps the end of a file, so that parquet-go decodes the very footer that was checked.
type tailCache struct {
	source io.ReaderAt
	start  int64
	tail   []byte
	// fixed stops the tail from growing, which makes reads safe for concurrent use.
	fixed bool
}

func (c *tailCache) extend(start int64) error {
	if start >= c.start {
		return nil
	}
	missing := int(c.start - start)
	grown := make([]byte, missing+len(c.tail))
	if n, err := c.source.ReadAt(grown[:missing], start); n < missing {
		if err == nil || errors.Is(err, io.EOF) {
			err = io.ErrUnexpectedEOF
		}
		return fmt.Errorf("read Parquet footer: %w", err)
	}
	copy(grown[missing:], c.tail)
	c.start, c.tail = start, grown
	return nil
}

func (c *tailCache) ReadAt(p []byte, offset int64) (int, error) {
	end := offset + int64(len(p))
	if !c.fixed && end >= c.start {
		if err := c.extend(offset); err != nil {
			return 0, err
		}
	}
	if offset >= c.start && end <= c.start+int64(len(c.tail)) && end >= offset {
		return copy(p, c.tail[offset-c.start:]), nil
	}
	return c.source.ReadAt(p, offset)
}
