package audit

import (
	"context"
	"errors"

	"github.com/lakescan/lakescan/internal/fileindex"
	"github.com/lakescan/lakescan/internal/findings"
	"github.com/lakescan/lakescan/internal/footers"
	"github.com/lakescan/lakescan/internal/merge"
	"github.com/lakescan/lakescan/internal/readplan"
	"github.com/lakescan/lakescan/internal/snapshot"
	"github.com/lakescan/lakescan/internal/sniff"
	"github.com/lakescan/lakescan/internal/source"
	"github.com/lakescan/lakescan/internal/tables"
	"github.com/lakescan/lakescan/report"
)

// Examined is a table with the files behind its report.
type Examined struct {
	findings.Facts
	Place   *source.Place
	Subject readplan.Subject
	Model   merge.Model

	footers footers.Mode
}

func (a *auditor) examine(ctx context.Context, t found) (*Examined, error) {
	table := &report.Table{Location: t.Location(), Kind: t.Kind, Complete: t.complete}
	e := &Examined{Place: t.Place, footers: a.Footers, Subject: readplan.Subject{Spark: a.Spark}, Facts: findings.Facts{
		Table: table, Root: t.Key, Spark: a.Spark, Thresholds: a.Thresholds(table.Location), Now: a.scan.Started,
	}}
	if t.IsFile {
		e.Root = source.Parent(t.Key)
	}
	e.measureStorage(t.Dirs)
	var err error
	switch {
	case t.Foreign != "":
		table.Complete, e.Snapshot = false, &snapshot.Snapshot{Unsupported: []string{t.Foreign + " tables"}}
	case t.Kind == report.KindFiles:
		err = e.selectListed(ctx, t)
	default:
		err = a.logs.selectLive(ctx, t, e)
	}
	if err == nil && e.Set != nil {
		e.measureFiles()
		err = e.plan(ctx, a.footers)
	}
	if err != nil {
		return nil, err
	}
	// Footers that were cut short could make a finding look fixed.
	table.Complete = table.Complete && ctx.Err() == nil
	table.Findings = findings.For(&e.Facts)
	return e, nil
}

// selectListed reads a plain table as its layout asks to be read.
func (e *Examined) selectListed(ctx context.Context, t found) error {
	recursive := map[string]string{"recursiveFileLookup": "true"}
	if e.Table.Layout = string(t.Layout); t.Layout == tables.DateTree || t.Layout == tables.Nested {
		e.Table.ReadOptions = recursive
	}
	reader, selection, err := e.selectWith(t, e.Table.ReadOptions)
	if errors.As(err, &e.Refusal) {
		reader, selection, err = e.selectWith(t, recursive)
	}
	if err != nil {
		return err
	}
	format := fileindex.BinaryFile
	if !t.OnlyOtherFiles() {
		format = sniff.Format(ctx, &selection.Set)
	}
	reader.Use(&selection.Set, format)
	e.Set, e.Skipped, e.Caution = &selection.Set, selection.Skipped, t.caution
	if format == "" && len(selection.Dirs) > 0 {
		selection.Inexact = append(selection.Inexact, "The format is unknown, so the files are taken to be splittable.")
	} else {
		e.Table.Warnings = append(e.Table.Warnings, reader.RunWarnings(e.Set)...)
	}
	e.noticeWriter()
	return nil
}

func (e *Examined) selectWith(t found, options map[string]string) (*fileindex.Reader, *fileindex.Selection, error) {
	reader, err := fileindex.NewReader(e.Spark, options)
	if err != nil {
		return nil, nil, err
	}
	selection, err := reader.Select(fileindex.Request{
		Roots:   []fileindex.Root{{Place: t.Place, Key: e.Root, Files: t.IsFile, Dirs: t.Dirs}},
		Ordered: reader.OrderDecidesCount() || e.footers.NeedsOrder(len(t.Dirs)),
	})
	return reader, selection, err
}

// plan cuts the read, reads footers and models compaction.
func (e *Examined) plan(ctx context.Context, mostFooters int) error {
	e.Subject.Set = e.Set
	cut, err := e.Subject.Cut()
	if err != nil {
		e.Table.Warnings = append(e.Table.Warnings, "The read cannot be planned: "+err.Error())
		return nil
	}
	if !e.Table.Complete {
		cut.Doubt("Part of the table was not listed, so the real read may be larger.")
	}
	e.Sample = footers.Read(ctx, e.Set, footers.Request{Mode: e.footers, Files: mostFooters, SplitBytes: cut.MaxSplitBytes})
	_, unopened := e.Sample.Warnings()
	e.Table.Warnings = append(e.Table.Warnings, unopened...)
	if e.Refusal == nil {
		cut.AddRows(e.Sample)
		e.Table.Read = new(cut.Read)
	}
	if e.Set.Format == fileindex.BinaryFile {
		return nil
	}
	e.Model = merge.Model{Set: e.Set, Kind: e.Table.Kind, Target: int64(e.Thresholds.TargetFileSize)}
	e.Model.Payload = merge.Payload(e.Sample, e.Model.SmallBytes())
	e.Merges = e.Model.Merges()
	if e.Refusal == nil && merge.Removed(e.Merges) >= e.Thresholds.SmallFilesMin {
		e.Table.Compacted, err = e.Model.Outcome(e.Merges, e.Subject.Count)
	}
	return err
}
