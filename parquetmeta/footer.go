package parquetmeta

import (
	"math"
	"slices"
	"strings"
)

// The field numbers in this package are those of parquet.thrift.

var codecNames = []string{"uncompressed", "snappy", "gzip", "lzo", "brotli", "lz4", "zstd", "lz4_raw"}

// footerDecoder builds a Footer from a FileMetaData struct.
type footerDecoder struct {
	decoder
	footer Footer
	// chunks is how many column chunks each row group has.
	chunks int
	// hiddenOffsets says that the first chunk of the first group is encrypted.
	hiddenOffsets bool
	// previousEnd is where parquet-java takes the previous row group to end.
	previousEnd int64
}

// chunk is the place of a column chunk. Only a readable one has offsets.
type chunk struct {
	readable, hasDictionary  bool
	dictionaryPage, dataPage int64
	bytes                    int64
}

// groupFields are the parts of a RowGroup struct that place it.
type groupFields struct {
	rows, fileOffset, statedBytes int64
	hasRows, hasStatedBytes       bool
	first                         chunk
	chunks                        int
	someEncrypted                 bool
	lowestPage, chunkBytes        int64
}

func decode(data []byte) (*Footer, error) {
	d := &footerDecoder{decoder: decoder{rest: data}}
	hasGroups := false
	for f := (field{}); d.next(&f); {
		switch f {
		case field{2, wireList}:
			d.footer.Columns, d.footer.Fingerprint = d.schema()
		case field{4, wireList}:
			hasGroups = true
			d.structs(func() { d.addGroup(d.group()) })
		case field{6, wireBinary}:
			d.footer.Writer = strings.ToValidUTF8(string(d.binary()), "\uFFFD")
		default:
			d.skip(f)
		}
	}
	switch {
	case d.footer.Fingerprint == "" || !hasGroups:
		d.fail("its footer lacks the schema or the row groups")
	case len(d.footer.RowGroups) > 0 && d.chunks != d.footer.Columns:
		d.fail("its schema has %d columns but its row groups have %d", d.footer.Columns, d.chunks)
	}
	if d.err != nil {
		return nil, d.err
	}
	return &d.footer, nil
}

func (d *footerDecoder) group() (g groupFields) {
	for f := (field{}); d.next(&f); {
		switch f {
		case field{1, wireList}:
			d.structs(func() { d.addChunk(&g, d.chunk()) })
		case field{3, wireI64}:
			g.rows, g.hasRows = d.integer(), true
		case field{5, wireI64}:
			g.fileOffset = d.integer()
		case field{6, wireI64}:
			g.statedBytes, g.hasStatedBytes = d.integer(), true
		default:
			d.skip(f)
		}
	}
	return g
}

func (d *footerDecoder) addChunk(g *groupFields, c chunk) {
	if g.chunks++; g.chunks == 1 {
		g.first = c
	}
	g.someEncrypted = g.someEncrypted || !c.readable
	g.chunkBytes = d.sum(g.chunkBytes, c.bytes)
	for _, page := range [...]int64{c.dictionaryPage, c.dataPage} {
		if page > 0 && (g.lowestPage == 0 || page < g.lowestPage) {
			g.lowestPage = page
		}
	}
}

func (d *footerDecoder) addGroup(g groupFields) {
	if len(d.footer.RowGroups) == 0 {
		d.chunks, d.hiddenOffsets = g.chunks, !g.first.readable
	}
	if !g.hasRows || g.chunks != d.chunks {
		d.fail("row group %d lacks its row count or some columns", len(d.footer.RowGroups))
	}
	d.footer.Rows = d.sum(d.footer.Rows, g.rows)

	start, size := d.sparkStart(g), g.chunkBytes
	if g.hasStatedBytes {
		size = g.statedBytes
	}
	d.previousEnd = start + size
	group := RowGroup{Rows: g.rows, Start: g.lowestPage, CompressedBytes: g.chunkBytes, Midpoint: start + size/2, FirstPage: g.first.dataPage}
	if g.first.hasDictionary {
		group.FirstPage = g.first.dictionaryPage
	}
	if !g.first.readable {
		group.Start, group.FirstPage = start, start
	}
	if g.someEncrypted {
		group.CompressedBytes = max(size, g.chunkBytes)
	}
	d.footer.RowGroups = append(d.footer.RowGroups, group)
}

// sparkStart follows ParquetMetadataConverter.getOffset, where a dictionary offset of 0 counts, and
// invalidFileOffset, which repairs the stated offset when encryption hides the real one.
func (d *footerDecoder) sparkStart(g groupFields) int64 {
	switch {
	case d.hiddenOffsets && len(d.footer.RowGroups) == 0:
		return int64(len(magic))
	case d.hiddenOffsets || !g.first.readable:
		return max(g.fileOffset, d.previousEnd)
	case g.first.hasDictionary:
		return min(g.first.dictionaryPage, g.first.dataPage)
	}
	return g.first.dataPage
}

func (d *footerDecoder) chunk() (c chunk) {
	encrypted := false
	for f := (field{}); d.next(&f); {
		if f == (field{3, wireStruct}) {
			c = d.columnMetadata()
			continue
		}
		encrypted = encrypted || f == field{9, wireBinary}
		d.skip(f)
	}
	if !c.readable && !encrypted {
		d.fail("a column chunk lacks its size or its offset")
	}
	return c
}

func (d *footerDecoder) columnMetadata() (c chunk) {
	var hasBytes, hasDataPage bool
	for f := (field{}); d.next(&f); {
		switch f {
		case field{4, wireI32}:
			d.addCodec(d.integer())
		case field{7, wireI64}:
			c.bytes, hasBytes = d.integer(), true
		case field{9, wireI64}:
			c.dataPage, hasDataPage = d.integer(), true
		case field{11, wireI64}:
			c.dictionaryPage, c.hasDictionary = d.integer(), true
		default:
			d.skip(f)
		}
	}
	c.readable = hasBytes && hasDataPage
	return c
}

func (d *footerDecoder) addCodec(code int64) {
	name := "unknown"
	if code >= 0 && code < int64(len(codecNames)) {
		name = codecNames[code]
	}
	if !slices.Contains(d.footer.Codecs, name) {
		d.footer.Codecs = append(d.footer.Codecs, name)
	}
}

func (d *decoder) sum(total, n int64) int64 {
	if n < 0 || n > math.MaxInt64-total {
		d.fail("its footer holds an impossible count or size, %d", n)
		return total
	}
	return total + n
}
