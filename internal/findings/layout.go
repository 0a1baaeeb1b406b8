package findings

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/lakescan/lakescan/internal/fileindex"
	"github.com/lakescan/lakescan/internal/human"
	"github.com/lakescan/lakescan/internal/rules"
	"github.com/lakescan/lakescan/internal/sniff"
	"github.com/lakescan/lakescan/report"
)

func (f *Facts) leftovers() *report.Finding {
	left := f.Table.Storage.Leftovers
	if left == nil || left.Bytes == 0 {
		return nil
	}
	finding := &report.Finding{
		Code: rules.Leftovers, Severity: report.Warning, Examples: firstOf(f.LeftoverExamples),
		Message:  fmt.Sprintf("%s in %s were left by writes that did not commit.", human.Bytes(left.Bytes), human.Plural(left.Files, "file")),
		Evidence: evidence(map[string]int64{"files": left.Files, "bytes": left.Bytes}),
		Fix:      "Make sure that no job is writing here, then delete them.", WastedBytes: left.Bytes,
	}
	switch {
	case f.IsRecent(f.LeftoversWritten):
		finding.Severity = report.Info
		finding.Message = fmt.Sprintf("%s in %s belong to a write that may still be running.", human.Bytes(left.Bytes), human.Plural(left.Files, "file"))
	case left.Bytes < int64(f.Thresholds.LeftoversSize) && left.Files < f.Thresholds.SmallFilesCritical:
		finding.Severity = report.Info
	}
	return finding
}

func (f *Facts) unreadFiles() *report.Finding {
	for _, skipped := range f.Skipped {
		finding := &report.Finding{
			Code: rules.UnreadFiles, Severity: report.Warning, Examples: firstOf(skipped.Examples), WastedBytes: skipped.Bytes,
			Evidence: evidence(map[string]int64{"files": skipped.Files, "bytes": skipped.Bytes}), Command: f.command("plan"),
		}
		what := fmt.Sprintf("Spark silently skips %s (%s)", human.Plural(skipped.Files, "file"), human.Bytes(skipped.Bytes))
		switch skipped.Reason {
		case fileindex.OutsidePartitions:
			finding.Message, finding.Fix = what+" outside the partition directories.", "Move them into a partition directory, or out of the table."
		case fileindex.Nested:
			finding.Message, finding.Fix = what+" in subfolders.", "Read with recursiveFileLookup=true, move them up, or name them as tables with --table."
		default:
			continue
		}
		return finding
	}
	return nil
}

func (f *Facts) unreadableLayout() *report.Finding {
	if f.Refusal == nil {
		return nil
	}
	return &report.Finding{
		Code: rules.UnreadableLayout, Severity: report.Critical, Examples: f.Refusal.Examples,
		Message:  "Spark refuses to plan a read: " + strings.TrimSuffix(f.Refusal.Message, ".") + ".",
		Evidence: evidence(map[string]int64{"files": *f.Table.Files, "directories": f.Table.Directories}),
		Fix:      f.Refusal.Fix, WastedBytes: *f.Table.Bytes,
	}
}

func (f *Facts) mixedFormats() *report.Finding {
	files, sizes := sniff.ByName(f.Set)
	delete(files, f.Set.Format)
	// Iceberg tracks the format of each file, and ".txt" or ".log" says little about the lines within.
	if f.Set.Format == "csv" || f.Set.Format == "json" {
		delete(files, "text")
	}
	if len(files) == 0 || f.Table.Kind != report.KindFiles && f.Table.Kind != report.KindStream {
		return nil
	}
	var others report.Volume
	var parts, examples []string
	for _, format := range slices.Sorted(maps.Keys(files)) {
		others.Files, others.Bytes = others.Files+files[format], others.Bytes+sizes[format]
		parts = append(parts, human.Plural(files[format], format+" file"))
	}
	for dir, g := range f.Set.Groups() {
		if files[g.Class.Format.String()] > 0 {
			for _, file := range g.Named {
				examples = append(examples, dir.Place.Root+file.Key)
			}
		}
	}
	return &report.Finding{
		Code: rules.MixedFormats, Severity: report.Warning, Examples: firstOf(examples),
		Message:  fmt.Sprintf("This %s table also holds %s. Spark gives them all to one reader, which fails or returns nonsense.", f.Set.Format, strings.Join(parts, " and ")),
		Evidence: evidence(map[string]int64{"other_files": others.Files, "other_bytes": others.Bytes}),
		Fix:      "Move each format to a folder of its own. Until then, read with pathGlobFilter.", WastedBytes: others.Bytes,
	}
}
