package text

import (
	"fmt"
	"io"
	"strings"

	"github.com/lakescan/lakescan/internal/human"
	"github.com/lakescan/lakescan/internal/render/term"
	"github.com/lakescan/lakescan/report"
)

// Footers writes the row groups of Parquet files.
func Footers(w io.Writer, footers *report.Footers) error {
	p := &term.Page{}
	for i, file := range footers.Files {
		if i > 0 {
			p.Blank()
		}
		title(p, []string{file.Path})
		if file.Error != "" {
			p.Wrap("  "+term.Bad("error: "), file.Error)
			continue
		}
		p.Wrap("", strings.Join(append([]string{
			human.Bytes(*file.Size), human.Plural(*file.Rows, "row"), human.Plural(len(file.RowGroups), "row group"), human.Plural(file.Columns, "column"),
		}, file.Codecs...), dot))
		field(p, "writer", file.Writer)
		field(p, "schema", file.SchemaFingerprint)
		const row = "  %5s %15s %17s %12s %17s"
		p.Line("%s", term.Faint(fmt.Sprintf(row, "group", "rows", "start", "compressed", "midpoint")))
		for i, g := range file.RowGroups {
			p.Line(row, human.Count(i), human.Count(g.Rows), human.Count(g.Start), human.Bytes(g.CompressedBytes), human.Count(g.Midpoint))
		}
	}
	return p.Print(w)
}
