package listfile

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"golang.org/x/text/runes"
	"golang.org/x/text/transform"

	"github.com/lakescan/lakescan/internal/listrow"
)

// maxTitleLines may stand above the header.
const maxTitleLines = 50

var separators = []rune{',', ';', '\t', '|'}

// table is the layout of a CSV file.
type table struct {
	separator rune
	// lineEnd is '\n', or '\r' in a file that has no other.
	lineEnd byte
	// skip is the number of lines before the first row.
	skip    int
	columns listrow.Columns
	// width is the header's, without unnamed columns at its end.
	width int
	// own is the position of ownColumn, or -1.
	own int
}

func recogniseCSV(head []byte) (format, error) {
	t := &table{lineEnd: '\n'}
	if bytes.IndexByte(head, '\n') < 0 {
		t.lineEnd = '\r'
	}
	f := format{kind: "csv"}
	lines := strings.SplitAfterN(string(head), string(t.lineEnd), maxTitleLines+1)
	for i, line := range lines[:min(len(lines), maxTitleLines)] {
		if location, ok := strings.CutPrefix(line, "# location:"); ok {
			f.first.Location = strings.TrimSpace(location)
		} else if t.findHeader(line) {
			t.skip, f.scan = i+1, t.scan
			if t.own >= 0 {
				f.kind, f.first = ownKind, t.firstRecord(strings.Join(lines[i+1:], ""))
			}
			return f, nil
		}
	}
	if t.findBarePair(lines[0]) {
		f.scan = t.scan
		return f, nil
	}
	return f, fmt.Errorf("found no header with a path and a size column in bytes; the first line is %s. "+
		"A listing is the output of `scan ls` or `aws s3 ls --recursive`, a CSV with those columns, or an inventory's manifest",
		excerpt(strings.TrimSpace(lines[0])))
}

func (t *table) reader(text io.Reader) listrow.CSV {
	if t.lineEnd == '\r' {
		text = transform.NewReader(text, runes.Map(func(r rune) rune {
			if r == '\r' {
				return '\n'
			}
			return r
		}))
	}
	reader := listrow.NewCSV(text, t.separator)
	reader.TrimLeadingSpace = t.separator != '\t'
	return reader
}

func (t *table) findHeader(line string) bool {
	for _, t.separator = range separators {
		header, _ := t.reader(strings.NewReader(line)).Read()
		if t.columns = listrow.FindColumns(header); t.columns.Has(listrow.Path) && t.columns.Has(listrow.Size) {
			t.own, t.width = slices.Index(header, ownColumn), len(trimEmpty(header))
			return true
		}
	}
	return false
}

// findBarePair accepts "path,size" with no header. The other order is du's, whose sizes are blocks.
func (t *table) findBarePair(line string) bool {
	for _, t.separator = range separators {
		if cells, _ := t.reader(strings.NewReader(line)).Read(); len(cells) == 2 && isDigits(cells[1]) && !isDigits(cells[0]) {
			t.columns, t.own, t.width = listrow.FindColumns([]string{"path", "size"}), -1, 2
			return true
		}
	}
	return false
}

func trimEmpty(cells []string) []string {
	for len(cells) > 0 && strings.TrimSpace(cells[len(cells)-1]) == "" {
		cells = cells[:len(cells)-1]
	}
	return cells
}

// firstRecord is empty if the rows were sorted, or the first is cut off.
func (t *table) firstRecord(rows string) (first record) {
	if cells, _ := t.reader(strings.NewReader(rows)).Read(); t.own < len(cells) {
		_ = json.Unmarshal([]byte(cells[t.own]), &first)
	}
	return first
}

func (t *table) scan(text *bufio.Reader, to *reading) error {
	for range t.skip {
		if _, err := text.ReadString(t.lineEnd); err != nil && !errors.Is(err, io.EOF) {
			return err
		}
	}
	rows := tableRows{table: t, to: to}
	end := &lastByte{Reader: text}
	reader := t.reader(end)
	for short := false; ; {
		cells, err := reader.Read()
		if errors.Is(err, io.EOF) && short && end.last != t.lineEnd {
			return io.ErrUnexpectedEOF
		} else if errors.Is(err, io.EOF) {
			return nil
		}
		short = len(cells) < t.width && len(trimEmpty(cells)) > 0
		if quoting, ok := errors.AsType[*csv.ParseError](err); ok {
			rows.current.line = t.skip + quoting.StartLine
			err = badRow{quoting.Err}
		} else if err == nil {
			line, _ := reader.FieldPos(0)
			rows.current.line = t.skip + line
			err = rows.add(cells)
		}
		if bad, ok := errors.AsType[badRow](err); ok {
			if _, next := reader.Read(); errors.Is(next, io.ErrUnexpectedEOF) || errors.Is(next, io.EOF) && (t.own >= 0 || end.last != t.lineEnd) {
				return io.ErrUnexpectedEOF
			}
			return fmt.Errorf("line %d: %w", rows.current.line, bad.error)
		} else if err != nil {
			return err
		}
	}
}

// badRow is a row that cannot be read. At the file's very end, it means that the file is cut off.
type badRow struct{ error }

// lastByte remembers the last byte that was read.
type lastByte struct {
	io.Reader
	last byte
}

func (l *lastByte) Read(p []byte) (int, error) {
	n, err := l.Reader.Read(p)
	if n > 0 {
		l.last = p[n-1]
	}
	return n, err
}

var noMark record

// tableRows decodes the rows of one pass.
type tableRows struct {
	*table
	to       *reading
	fields   listrow.Row
	current  row
	clock    listrow.Clock
	badTimes bool
}

func (r *tableRows) add(cells []string) error {
	filled := len(trimEmpty(cells))
	if filled == 0 {
		return nil
	}
	if filled > r.width {
		return badRow{fmt.Errorf("it has %d cells for %d columns; quote cells that hold %q", filled, r.width, r.separator)}
	}
	mark := &noMark
	if r.own >= 0 && r.own < filled {
		mark = new(record)
		if err := json.Unmarshal([]byte(cells[r.own]), mark); err != nil {
			return badRow{fmt.Errorf("its %s cell: %w", ownColumn, err)}
		}
		if err := r.to.frame(mark); err != nil {
			return fmt.Errorf("line %d: %w", r.current.line, err)
		}
	}
	r.columns.Pick(cells, &r.fields)
	if !r.columns.Live(&r.fields) || r.fields[listrow.Path] == "" && mark.Complete != nil {
		return nil
	}
	if isObject, err := r.decode(); err != nil || !isObject {
		return err
	}
	if r.own >= 0 {
		mark.mark(&r.current.Object)
	}
	return r.to.add(&r.current)
}

func (r *tableRows) decode() (isObject bool, err error) {
	object := r.fields.Object()
	size, rounded, err := parseSize(r.fields[listrow.Size])
	switch {
	case err != nil && (object.IsDir || strings.HasSuffix(object.Key, "/")):
	case err != nil:
		return false, badRow{fmt.Errorf("%s: %w", excerpt(object.Key), err)}
	case isTotal(object.Key) && r.to.rows > 0 && size == r.to.bytes:
		return false, nil
	case isTotal(object.Key):
		return false, badRow{fmt.Errorf("the path is %q, and its size is not the total of the rows above; remove the row", object.Key)}
	}
	r.to.rounded = r.to.rounded || rounded
	modified := strings.TrimSpace(r.fields[listrow.Modified])
	if !r.badTimes {
		object.Modified = r.clock.Parse(modified)
		if r.badTimes = object.Modified.IsZero() && modified != ""; r.badTimes {
			r.to.note("the time %s on line %d of the listing is not like 2026-01-31T12:00:00Z, so times are unknown from there on", excerpt(modified), r.current.line)
		}
	}
	object.Size = size
	r.current.Object, r.current.bucket = object, r.fields[listrow.Bucket]
	return true, nil
}

func isTotal(path string) bool {
	if len(path) > len("grand total:") {
		return false
	}
	return slices.Contains([]string{"", "total", "totals", "sum", "grand total"}, strings.ToLower(strings.Trim(path, " :")))
}
