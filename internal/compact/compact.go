// Package compact ranks what to merge in a lake, and gives the commands for it.
package compact

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/lakescan/lakescan/internal/audit"
	"github.com/lakescan/lakescan/internal/human"
	"github.com/lakescan/lakescan/internal/merge"
	"github.com/lakescan/lakescan/internal/rewrite"
	"github.com/lakescan/lakescan/internal/source"
	"github.com/lakescan/lakescan/report"
)

// Options tune a plan.
type Options struct {
	Audit audit.Options
	// BudgetBytes caps the bytes to rewrite. 0 is no limit.
	BudgetBytes int64
	// ReaderOptions are what the tables' files need to be read, such as a CSV header.
	ReaderOptions map[string]string
}

// step is one directory's merge, with its table.
type step struct {
	table *audit.Examined
	merge.Merge
}

// Plan audits the locations and plans their compaction.
func Plan(ctx context.Context, src *source.Source, locations []string, opts Options) (*report.Compaction, error) {
	var mu sync.Mutex
	var tables []*audit.Examined
	opts.Audit.Keep = func(e *audit.Examined) {
		if merge.Removed(e.Merges) >= e.Thresholds.SmallFilesMin {
			mu.Lock()
			defer mu.Unlock()
			tables = append(tables, e)
		}
	}
	scan, err := audit.Run(ctx, src, locations, opts.Audit)
	if err != nil {
		return nil, err
	}
	slices.SortFunc(tables, func(a, b *audit.Examined) int { return strings.Compare(a.Table.Location, b.Table.Location) })
	result := &report.Compaction{
		Schema: report.Schema, Locations: scan.Locations, Coverage: scan.Coverage, Settings: scan.Settings,
		BudgetBytes: opts.BudgetBytes, Tables: []report.TableCompaction{},
	}

	var steps []step
	for _, e := range tables {
		settled, left := eligible(e)
		steps, result.LeftAlone = append(steps, settled...), append(result.LeftAlone, left...)
	}
	chosen, over := withinBudget(steps, opts.BudgetBytes)
	for _, e := range tables {
		if n := over[e]; n > 0 {
			result.LeftAlone = append(result.LeftAlone, report.LeftAlone{
				Location: e.Table.Location, Reason: "over-budget", Directories: n, Message: human.Plural(n, "directory") + " did not fit the budget.",
			})
		}
		if len(chosen[e]) > 0 {
			planned, err := planTable(e, chosen[e], opts.ReaderOptions)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", e.Table.Location, err)
			}
			result.Tables = append(result.Tables, planned)
		}
	}
	slices.SortStableFunc(result.Tables, func(a, b report.TableCompaction) int {
		return cmp.Compare(gain(b.Before.Files-b.After.Files, b.RewriteBytes), gain(a.Before.Files-a.After.Files, a.RewriteBytes))
	})
	return result, nil
}

// gain is what a plan is ranked by: files removed for each byte rewritten.
func gain(removed, bytes int64) float64 { return float64(removed) / float64(max(bytes, 1)) }

// eligible returns the merges of a table that are safe to run now.
func eligible(e *audit.Examined) (steps []step, left []report.LeftAlone) {
	leave := func(reason, message string, dirs int) []report.LeftAlone {
		return []report.LeftAlone{{Location: e.Table.Location, Reason: reason, Message: message, Directories: int64(dirs)}}
	}
	if !e.Table.Complete {
		return nil, leave("incomplete", "Part of the table was not seen.", len(e.Merges))
	}
	if why := obstacle(e); why != "" {
		return nil, leave("unsafe", why, len(e.Merges))
	}
	for _, m := range e.Merges {
		if !e.IsRecent(m.Newest) {
			steps = append(steps, step{e, m})
		}
	}
	if n := len(e.Merges) - len(steps); n > 0 {
		left = leave("recently-written", fmt.Sprintf("Files were written to %s in the last %s. If the writer has finished, pass --quiet-period 0.",
			human.Plural(n, "directory"), strings.TrimSuffix(e.Thresholds.QuietPeriod.String(), "0m0s")), n)
	}
	return steps, left
}

// withinBudget takes the steps best first, and counts by table those that do not fit.
func withinBudget(steps []step, budget int64) (chosen map[*audit.Examined][]merge.Merge, over map[*audit.Examined]int64) {
	slices.SortStableFunc(steps, func(a, b step) int {
		return cmp.Or(cmp.Compare(gain(b.Removed(), b.Small.Bytes), gain(a.Removed(), a.Small.Bytes)), strings.Compare(a.Dir.Key, b.Dir.Key))
	})
	chosen, over = map[*audit.Examined][]merge.Merge{}, map[*audit.Examined]int64{}
	var spent int64
	for _, s := range steps {
		if budget > 0 && s.Small.Bytes > budget-spent {
			over[s.table]++
			continue
		}
		spent += s.Small.Bytes
		chosen[s.table] = append(chosen[s.table], s.Merge)
	}
	return chosen, over
}

func planTable(e *audit.Examined, merges []merge.Merge, readerOptions map[string]string) (report.TableCompaction, error) {
	t := e.Table
	after, err := e.Model.Outcome(merges, e.Subject.Count)
	if err != nil {
		return report.TableCompaction{}, err
	}
	planned := report.TableCompaction{
		Location: t.Location, Kind: t.Kind, Format: t.Format, TargetFileBytes: after.TargetFileBytes, RewriteBytes: after.RewriteBytes,
		Before:               report.Shape{Files: *t.Files, Partitions: t.Read.Partitions},
		After:                report.Shape{Files: after.Files, Partitions: after.Partitions},
		RequestsSavedPerRead: requests(t, *t.Files) - requests(t, after.Files),
	}
	job := rewrite.Job{
		Kind: t.Kind, Location: e.Place.SparkPath(e.Root), Format: t.Format, Columns: t.PartitionColumns,
		ReadOptions: map[string]string{}, TargetFileBytes: after.TargetFileBytes, Whole: len(merges) == len(e.Merges),
	}
	maps.Copy(job.ReadOptions, t.ReadOptions)
	maps.Copy(job.ReadOptions, readerOptions)
	for _, m := range merges {
		path := strings.TrimSuffix(m.Dir.Key[len(e.Root):], "/")
		planned.Directories = append(planned.Directories, report.DirectoryCompaction{Path: path, FilesBefore: m.Before, FilesAfter: m.After, RewriteBytes: m.Small.Bytes})
		job.Directories = append(job.Directories, rewrite.Directory{Path: path, Values: m.Dir.Values, FilesAfter: m.After})
	}
	if e.Caution != "" {
		planned.Warnings = append(planned.Warnings, e.Caution)
	}
	if carried := *t.Bytes - after.RewriteBytes; t.Kind == report.KindFiles && carried > 0 {
		planned.Warnings = append(planned.Warnings, fmt.Sprintf("The job also copies the other %s unchanged to the new location.", human.Bytes(carried)))
	}
	planned.Commands, err = rewrite.Commands(job)
	return planned, err
}

// requests returns the fewest that a full read makes: a footer and the data for a columnar file, one
// get for any other, and a page for each 1,000 files where no log lists them.
func requests(t *report.Table, files int64) int64 {
	total := files
	if t.Format == "parquet" || t.Format == "orc" {
		total += files
	}
	if t.Kind == report.KindFiles {
		total += (files + 999) / 1000
	}
	return total
}
