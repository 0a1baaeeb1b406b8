// Package findings judges one examined table. docs/findings.md explains each rule.
package findings

import (
	"time"

	"github.com/lakescan/lakescan/internal/fileset"
	"github.com/lakescan/lakescan/internal/footers"
	"github.com/lakescan/lakescan/internal/human"
	"github.com/lakescan/lakescan/internal/merge"
	"github.com/lakescan/lakescan/internal/partition"
	"github.com/lakescan/lakescan/internal/rules"
	"github.com/lakescan/lakescan/internal/snapshot"
	"github.com/lakescan/lakescan/internal/sparkconf"
	"github.com/lakescan/lakescan/report"
)

// Facts are what is known of a table.
type Facts struct {
	Table      *report.Table
	Root       string
	Spark      *sparkconf.Settings
	Thresholds rules.Thresholds
	Now        time.Time

	// Set is the live files, or nil if they are unknown.
	Set     *fileset.Set
	Skipped []report.Skipped
	Refusal *partition.Refusal
	Merges  []merge.Merge
	Sample  footers.Sample
	// Unsafe says why the files must not be rewritten. Caution says what could not be ruled out.
	Unsafe, Caution string

	// Leftovers have examples, and the time of their newest file.
	LeftoverExamples []string
	LeftoversWritten time.Time

	Snapshot *snapshot.Snapshot
	// Missing are the paths of live files that the store does not have.
	Missing []string
}

const (
	// fileCost is what a needless file or task wastes: Spark's default estimate of opening one.
	fileCost    = 4 << 20
	maxExamples = 3
)

// For returns a table's findings.
func For(f *Facts) []report.Finding {
	checks := []func() *report.Finding{f.leftovers, f.unsupported}
	if f.Set != nil {
		checks = append(checks,
			f.smallFiles, f.overPartitioned, f.skew, f.unsplittable, f.unreadFiles, f.unreadableLayout, f.mixedFormats,
			f.taskSkew, f.emptyTasks, f.tinyRowGroups, f.corruptFiles, f.schemaDrift, f.deadFiles, f.missingFiles, f.logUpkeep)
	}
	found := []report.Finding{}
	for _, check := range checks {
		if finding := check(); finding != nil {
			found = append(found, *finding)
		}
	}
	return found
}

// evidence holds counts, which JSON carries as numbers of any kind.
func evidence(counts map[string]int64) map[string]float64 {
	numbers := make(map[string]float64, len(counts))
	for name, n := range counts {
		numbers[name] = float64(n)
	}
	return numbers
}

func severity(critical bool) report.Severity {
	if critical {
		return report.Critical
	}
	return report.Warning
}

// IsRecent reports whether a time lies in the quiet period.
func (f *Facts) IsRecent(t time.Time) bool {
	return !t.IsZero() && f.Thresholds.QuietPeriod > 0 && f.Now.Sub(t) < f.Thresholds.QuietPeriod
}

func (f *Facts) command(verb string) string {
	return "scan " + verb + " " + human.ShellWord(f.Table.Location)
}

// rewriteFix adds what stands in the way of a fix that rewrites files.
func (f *Facts) rewriteFix(fix string) string {
	switch {
	case f.Unsafe != "":
		return f.Unsafe
	case f.Caution != "":
		return fix + " " + f.Caution
	}
	return fix
}
