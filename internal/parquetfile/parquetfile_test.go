package parquetfile

import (
	"bytes"
	"errors"
	"io"
	"testing"

	"github.com/parquet-go/parquet-go"

	"github.com/lakescan/lakescan/parquetmeta"
)

type countingReader struct {
	io.ReaderAt
	reads int
}

func (r *countingReader) ReadAt(p []byte, offset int64) (int, error) {
	r.reads++
	return r.ReaderAt.ReadAt(p, offset)
}

func TestRowsComeInFewRequests(t *testing.T) {
	type row struct{ N int64 }
	for count, most := range map[int]int{10: 1, 1_000_000: 5} {
		rows := make([]row, count)
		rows[count-1].N = 7
		var data bytes.Buffer
		if err := parquet.Write(&data, rows); err != nil {
			t.Fatal(err)
		}
		source := &countingReader{ReaderAt: bytes.NewReader(data.Bytes())}
		file, err := Open(source, int64(data.Len()))
		if err != nil {
			t.Fatal(err)
		}
		got := make([]row, count)
		if n, _ := parquet.NewGenericReader[row](file).Read(got); n != count || got[count-1].N != 7 || source.reads > most {
			t.Errorf("%d of %d rows in %d requests", n, count, source.reads)
		}
	}
}

func TestFooterThatWouldExhaustMemoryIsRefused(t *testing.T) {
	data := []byte("PAR1\x49\xfc\xff\xff\xff\xff\x07\x07\x00\x00\x00PAR1")
	if _, err := Open(bytes.NewReader(data), int64(len(data))); !errors.Is(err, parquetmeta.ErrCorrupt) {
		t.Errorf("got %v", err)
	}
}
