package plan

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/lakescan/lakescan/internal/fileindex"
	"github.com/lakescan/lakescan/internal/managed"
	"github.com/lakescan/lakescan/internal/partition"
	"github.com/lakescan/lakescan/internal/snapshot"
	"github.com/lakescan/lakescan/internal/sniff"
	"github.com/lakescan/lakescan/internal/source"
	"github.com/lakescan/lakescan/report"
)

// choice is the files that a read takes.
type choice struct {
	*fileindex.Selection
	iceberg *snapshot.Snapshot
}

var tableFormats = []report.Kind{report.KindDelta, report.KindIceberg, report.KindHudi}

// choose takes the files from the table's log if Spark would, and otherwise from the listing.
func (p *Planner) choose(ctx context.Context, src *source.Source, listed *paths, result *report.Plan) (choice, error) {
	var root, metadataFile string
	var kind report.Kind
	if only := listed.only; only != nil && only.IsFile {
		if tableRoot, ok := managed.NamedMetadata(only.Key); ok {
			root, metadataFile, kind = tableRoot, only.Key, report.KindIceberg
		}
	} else if only != nil {
		root, kind = only.Key, managed.Find(only.Dirs)[only.Key]
	}
	if asked := report.Kind(p.format); slices.Contains(tableFormats, asked) {
		if listed.only == nil {
			return choice{}, fmt.Errorf("the %s reader takes one table; name its root alone, and choose partitions with --where", asked)
		}
		kind = asked
	}
	// A file format's reader ignores a table's log, but Spark follows a streaming sink's for every format.
	ignored := kind != "" && (!p.isSpark() || p.format != "" && p.format != string(kind) && kind != report.KindStream)
	if kind != "" && !ignored {
		result.Kind = kind
		return p.fromLog(ctx, listed.only.Place, root, metadataFile, result)
	}
	selection, err := p.fromListing(ctx, src, listed)
	if err == nil && ignored {
		selection.Warnings = append(selection.Warnings, fmt.Sprintf(
			"This is a %s table, planned as plain files: that counts files that are no longer live. Leave out --format and --engine to follow its log.", kind))
	}
	return choice{Selection: selection}, err
}

func (p *Planner) fromListing(ctx context.Context, src *source.Source, listed *paths) (selection *fileindex.Selection, err error) {
	req := fileindex.Request{
		Roots: listed.roots, Where: p.where, Refined: true,
		Ordered: p.req.Tasks || p.footers.NeedsOrder(listed.dirs()) || p.reader.OrderDecidesCount(),
		Folders: func(place *source.Place, key string) []string { return place.Subfolders(ctx, key) },
	}
	if p.reader.BasePath != "" {
		base, err := src.Place(p.reader.BasePath)
		if err != nil {
			return nil, fmt.Errorf("option basePath: %w", err)
		}
		req.BasePath = base.SparkPath(base.Key)
		// As given, it may hold a secret.
		p.reader.Used["basePath"] = base.Path(base.Key)
	}
	if p.isSpark() {
		selection, err = p.reader.Select(req)
	} else {
		selection, err = p.selectForEngine(ctx, req)
	}
	if err == nil {
		p.useFormat(ctx, selection, p.format)
	}
	return selection, err
}

func (p *Planner) useFormat(ctx context.Context, selection *fileindex.Selection, format string) {
	if format == "" {
		if format = sniff.Format(ctx, &selection.Set); format == "" && len(selection.Dirs) > 0 {
			selection.Warnings = append(selection.Warnings, "The files do not give their format away, so they are planned as Parquet, Spark's default. Name another with --format.")
		}
	}
	p.reader.Use(&selection.Set, cmp.Or(format, "parquet"))
	selection.Warnings = append(selection.Warnings, p.reader.RunWarnings(&selection.Set)...)
}

func (p *Planner) fromLog(ctx context.Context, place *source.Place, root, metadataFile string, result *report.Plan) (choice, error) {
	snap, err := managed.Load(ctx, place, root, result.Kind, snapshot.Options{
		Conf: p.req.Spark.Conf, SparkVersion: p.req.Spark.Version.String(), MetadataFile: metadataFile,
	})
	if err != nil {
		return choice{}, fmt.Errorf("%w at %s: %w", ErrUnreadableLog, place.Path(root), err)
	}
	if len(snap.Unsupported) > 0 {
		return choice{}, fmt.Errorf("%s uses what lakescan does not support, so its live files are unknown: %s", place.Path(root), strings.Join(snap.Unsupported, ", "))
	}
	result.Snapshot = snap.Version
	if result.Kind == report.KindStream {
		snap.Files = slices.DeleteFunc(snap.Files, func(f snapshot.File) bool { return p.reader.FiltersOut(path.Base(f.Key), f.Modified) })
	}
	chosen := choice{Selection: &fileindex.Selection{Set: managed.Files(place, root, snap), Warnings: snap.Warnings}}
	chosen.OpenOrder = "The table's log fixes no order, so splits of equal length may fall in other partitions."
	if result.Kind == report.KindIceberg {
		chosen.iceberg, chosen.OpenOrder = snap, ""
	}
	if err := chosen.Prune(p.where, p.req.Spark); err != nil {
		return choice{}, err
	}
	if len(chosen.DataColumns) > 0 && snap.PrunesMore != "" {
		chosen.Inexact = append(chosen.Inexact, snap.PrunesMore)
	}
	if result.Kind == report.KindStream {
		p.useFormat(ctx, chosen.Selection, cmp.Or(p.format, snap.Format))
	} else {
		chosen.Format, chosen.Whole = snap.Format, p.reader.WholeFiles(snap.Format)
	}
	return chosen, nil
}

// explain turns Spark's refusal into one line with its cause and its fix.
func explain(err error) error {
	refusal, ok := errors.AsType[*partition.Refusal](err)
	if !ok {
		return err
	}
	message := "Spark refuses to plan this read: " + strings.TrimSuffix(refusal.Message, ".")
	if len(refusal.Examples) > 0 {
		message += " (" + strings.Join(refusal.Examples, ", ") + ")"
	}
	return errors.New(message + ". " + refusal.Fix)
}
