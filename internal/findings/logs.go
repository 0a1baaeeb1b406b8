package findings

import (
	"fmt"
	"strings"

	"github.com/lakescan/lakescan/internal/human"
	"github.com/lakescan/lakescan/internal/rules"
	"github.com/lakescan/lakescan/report"
)

var cleanUpFixes = map[report.Kind]string{
	report.KindDelta:   "Run VACUUM, with DRY RUN first. It keeps what the retention period still needs.",
	report.KindIceberg: "Run expire_snapshots, then remove_orphan_files with dry_run first.",
	report.KindHudi:    "Run Hudi's cleaner, or lower hoodie.cleaner.commits.retained.",
	report.KindStream:  "Failed batches left these. Check them against the sink's log, with the stream stopped, before you remove any.",
}

func (f *Facts) deadFiles() *report.Finding {
	var dead report.Volume
	var parts []string
	counts := map[string]int64{"live_bytes": *f.Table.Bytes}
	for _, kind := range []struct {
		name string
		*report.Volume
	}{{"retained", f.Table.Storage.Retained}, {"unreferenced", f.Table.Storage.Unreferenced}} {
		if kind.Volume != nil && kind.Files > 0 {
			dead.Files, dead.Bytes = dead.Files+kind.Files, dead.Bytes+kind.Bytes
			counts[kind.name+"_files"], counts[kind.name+"_bytes"] = kind.Files, kind.Bytes
			parts = append(parts, fmt.Sprintf("%s (%s)", human.Plural(kind.Files, kind.name+" file"), human.Bytes(kind.Bytes)))
		}
	}
	t := f.Thresholds
	if float64(dead.Bytes) < float64(t.DeadFilesShare)*float64(dead.Bytes+*f.Table.Bytes) ||
		dead.Bytes < int64(t.LeftoversSize) && dead.Files < t.SmallFilesCritical {
		return nil
	}
	return &report.Finding{
		Code: rules.DeadFiles, Severity: report.Warning, Evidence: evidence(counts),
		Message: fmt.Sprintf("Beside %s of live data the table keeps %s.", human.Bytes(*f.Table.Bytes), strings.Join(parts, " and ")),
		Fix:     cleanUpFixes[f.Table.Kind], WastedBytes: dead.Bytes,
	}
}

func (f *Facts) missingFiles() *report.Finding {
	if len(f.Missing) == 0 {
		return nil
	}
	missing := int64(len(f.Missing))
	return &report.Finding{
		Code: rules.MissingFiles, Severity: report.Critical, Examples: firstOf(f.Missing),
		Message:     fmt.Sprintf("The log lists %s that the store does not have, so a read fails.", human.Plural(missing, "live file")),
		Evidence:    evidence(map[string]int64{"files": missing}),
		Fix:         "Restore them, and look for a lifecycle rule or a job that deletes files behind the table's back.",
		WastedBytes: *f.Table.Bytes / max(1, *f.Table.Files) * missing,
	}
}

var upkeep = map[report.Kind]struct{ what, fix string }{
	report.KindDelta:   {"commits since the last checkpoint", "Have the writers checkpoint: see delta.checkpointInterval."},
	report.KindIceberg: {"manifests", "Run rewrite_manifests."},
	report.KindHudi:    {"instants on the active timeline", "Let Hudi archive the timeline: see hoodie.keep.max.commits."},
	report.KindStream:  {"batches since the last compacted one", "Lower spark.sql.streaming.fileSink.log.compactInterval for a new sink."},
}

func (f *Facts) logUpkeep() *report.Finding {
	if f.Snapshot == nil || f.Snapshot.LogFiles <= f.Thresholds.LogFilesMax {
		return nil
	}
	n, kind := f.Snapshot.LogFiles, upkeep[f.Table.Kind]
	return &report.Finding{
		Code: rules.LogUpkeep, Severity: report.Warning,
		Message:  fmt.Sprintf("Every reader must first open %s %s.", human.Count(n), kind.what),
		Evidence: evidence(map[string]int64{"log_files": n}), Fix: kind.fix, WastedBytes: n * fileCost,
	}
}

func (f *Facts) unsupported() *report.Finding {
	if f.Snapshot == nil || len(f.Snapshot.Unsupported) == 0 {
		return nil
	}
	return &report.Finding{
		Code: rules.Unsupported, Severity: report.Info,
		Message: "The live files are unknown, because lakescan does not support: " + strings.Join(f.Snapshot.Unsupported, ", ") + ".",
		Fix:     "Ask the table's own engine, for example with DESCRIBE DETAIL or its files metadata table.",
	}
}
