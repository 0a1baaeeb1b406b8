package text

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/lakescan/lakescan/internal/human"
	"github.com/lakescan/lakescan/internal/render/term"
	"github.com/lakescan/lakescan/report"
)

const maxDirectories = 5

// Compaction writes a compaction plan with its commands.
func Compaction(w io.Writer, plan *report.Compaction) error {
	p := &term.Page{}
	title(p, plan.Locations)
	var removed, bytes int64
	for _, t := range plan.Tables {
		removed, bytes = removed+t.Before.Files-t.After.Files, bytes+t.RewriteBytes
	}
	switch {
	case len(plan.Tables) > 0:
		p.Wrap("", fmt.Sprintf("Rewrite %s in %s to remove %s. Ranked by files removed per byte rewritten; figures after are estimates.",
			human.Bytes(bytes), human.Plural(len(plan.Tables), "table"), human.Plural(removed, "file")))
	case len(plan.LeftAlone) > 0 || !plan.Complete:
		p.Line("Nothing can be planned now.")
	default:
		p.Line("%s Merging would remove at most a handful of files.", term.Good("Nothing to compact."))
	}
	incomplete(p, plan.Coverage)
	for i := range plan.Tables {
		tableCompaction(p, i+1, &plan.Tables[i])
		commands(p, plan.Tables[i].Commands, len(plan.Tables) == 1)
	}
	if len(plan.LeftAlone) > 0 {
		p.Heading("Left alone")
	}
	for _, left := range plan.LeftAlone {
		p.Wrap("  - ", left.Location+": "+left.Message)
	}
	footnotes(p, plan.Settings, &plan.Coverage)
	return p.Print(w)
}

func tableCompaction(p *term.Page, rank int, t *report.TableCompaction) {
	p.Heading(fmt.Sprintf("%d. %s", rank, term.Fit(t.Location, term.Width-6)))
	change := func(before, after int64) string { return human.Count(before) + " → " + human.Count(after) }
	field(p, "files", fmt.Sprintf("%s, toward %s each", change(t.Before.Files, t.After.Files), human.Bytes(t.TargetFileBytes)))
	field(p, "partitions", change(t.Before.Partitions, t.After.Partitions))
	field(p, "rewrite", fmt.Sprintf("%s of %s in %s", human.Bytes(t.RewriteBytes), formatName(t.Kind, t.Format), human.Plural(len(t.Directories), "directory")))
	field(p, "saves", "at least "+human.Plural(t.RequestsSavedPerRead, "request")+" on every full read")
	if len(t.Directories) > 1 || len(t.Directories) == 1 && t.Directories[0].Path != "" {
		for _, d := range t.Directories[:min(len(t.Directories), maxDirectories)] {
			p.Line("    %s %s %10s", term.Left(term.Fit(cmp.Or(d.Path, "."), 42), 42), term.Right(change(d.FilesBefore, d.FilesAfter), 20), human.Bytes(d.RewriteBytes))
		}
		if more := len(t.Directories) - maxDirectories; more > 0 {
			p.Line("    %s", term.Faint("and "+human.Count(more)+" more"))
		}
	}
	for _, warning := range t.Warnings {
		p.Wrap("  "+term.Warn("note: "), warning)
	}
}

// commands leaves code unwrapped and unindented, so that it can be copied. A long job is printed only
// for a plan of one table.
func commands(p *term.Page, all []report.Command, alone bool) {
	for _, c := range all {
		lines := strings.Split(strings.TrimRight(c.Text, "\n"), "\n")
		switch {
		case c.File != "":
			field(p, "saved", c.File)
		case c.Language == "python" && !alone:
			field(p, "job", "PySpark; save it with --scripts DIR, or name this table alone")
			return
		case c.Language == "text":
			p.Blank()
			for _, line := range lines {
				p.Wrap("  ", line)
			}
		default:
			p.Blank()
			for _, line := range lines {
				p.Line("%s", term.Accent(human.Printable(line)))
			}
		}
	}
}
