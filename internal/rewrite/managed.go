package rewrite

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lakescan/lakescan/report"
)

const streamAdvice = `Do not merge or move these files: readers take their names from _spark_metadata,
and the stream depends on that log. To get fewer files:
1. Lengthen the stream's trigger interval, and coalesce each batch.
2. Or stream into a Delta or Iceberg table, which can be compacted while in use.
3. For the files already here, read the table in a batch job, save it to another
   location, and point readers there.`

const deltaCleanup = `OPTIMIZE keeps the old files for time travel. VACUUM deletes them once the
table's retention period has passed.`

const icebergCleanup = `The old files stay until the expire_snapshots procedure drops the snapshots that
use them.`

const hudiAdvice = `Run this in a session with Hudi's SQL extension, and with a lock provider if the
table has another writer. On a merge-on-read table, call run_compaction first to
fold in the log files. Hudi's cleaner deletes the old files later. To keep files
large, set hoodie.clustering.inline=true in the job that feeds the table.`

func sql(lines ...string) report.Command {
	return report.Command{Language: "sql", Text: strings.Join(lines, "\n")}
}

func deltaCommands(job Job) []report.Command {
	lines := []string{
		fmt.Sprintf("SET spark.databricks.delta.optimize.maxFileSize = %d;", job.TargetFileBytes),
		fmt.Sprintf("SET spark.databricks.delta.optimize.minFileSize = %d;", job.smallBytes()),
	}
	for _, filter := range filters(job) {
		statement := "OPTIMIZE " + sqlString(job.Location)
		if filter != nil {
			statement += "\nWHERE " + strings.Join(filter, "\n   OR ")
		}
		lines = append(lines, statement+";")
	}
	return []report.Command{sql(lines...), prose(deltaCleanup)}
}

// neverSplitBytes stops rewrite_data_files from also cutting up files that are larger than the target.
const neverSplitBytes = 1 << 40

func icebergCommands(job Job) []report.Command {
	lines := []string{
		"-- Replace CATALOG and DATABASE.TABLE with the names that your catalog uses.",
		"-- DESCRIBE EXTENDED CATALOG.DATABASE.TABLE must show this table's location.",
	}
	hidden := slices.ContainsFunc(job.Directories, func(d Directory) bool { return strings.Count(d.Path, "=") > len(job.Columns) })
	if hidden && !job.Whole {
		lines = append(lines, "-- Hidden partitions cannot be named, so this also rewrites those that the plan", "-- leaves alone. To spare them, add a where on their source column.")
	}
	for _, filter := range filters(job) {
		lines = append(lines, "CALL CATALOG.system.rewrite_data_files(", "  table => 'DATABASE.TABLE',")
		if filter != nil {
			lines = append(lines, "  where => "+quote(strings.Join(filter, " OR "), '"')+",")
		}
		lines = append(lines,
			"  options => map(",
			fmt.Sprintf("    'target-file-size-bytes', '%d',", job.TargetFileBytes),
			fmt.Sprintf("    'max-file-size-bytes', '%d',", max(neverSplitBytes, job.TargetFileBytes+1)),
			"    'min-input-files', '2'));")
	}
	return []report.Command{sql(lines...), prose(icebergCleanup)}
}

func hudiCommands(job Job) []report.Command {
	const strategy = "hoodie.clustering.plan.strategy."
	lines := []string{"CALL run_clustering(", "  path => " + sqlString(job.Location) + ","}
	var paths []string
	for _, directory := range job.Directories {
		paths = append(paths, directory.Path)
	}
	// Hudi's list has no way to spell a comma, or the root.
	if !job.Whole && !slices.ContainsFunc(paths, func(path string) bool { return path == "" || strings.Contains(path, ",") }) {
		lines = append(lines, "  selected_partitions => "+sqlString(strings.Join(paths, ","))+",")
	}
	lines = append(lines, fmt.Sprintf("  options => '%starget.file.max.bytes=%d,%ssmall.file.limit=%d,%smax.num.groups=%d');",
		strategy, job.TargetFileBytes, strategy, job.smallBytes(), strategy, hudiGroups(job)))
	return []report.Command{sql(lines...), prose(hudiAdvice)}
}

// hudiGroups lifts Hudi's limit of 30 groups in a run, so that one run covers the plan.
func hudiGroups(job Job) (groups int64) {
	for _, directory := range job.Directories {
		groups += directory.FilesAfter
	}
	return max(groups, 30)
}
