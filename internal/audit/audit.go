// Package audit finds the tables of a lake and examines each.
package audit

import (
	"context"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/lakescan/lakescan/internal/footers"
	"github.com/lakescan/lakescan/internal/human"
	"github.com/lakescan/lakescan/internal/rules"
	"github.com/lakescan/lakescan/internal/source"
	"github.com/lakescan/lakescan/internal/sparkconf"
	"github.com/lakescan/lakescan/report"
)

// Options tune an audit.
type Options struct {
	// Version is lakescan's own, for the report.
	Version string
	Spark   *sparkconf.Settings
	Footers footers.Mode
	// Include, Exclude and Tables hold patterns for rules.Match.
	Include, Exclude, Tables []string
	// Thresholds returns those of the table at a full location. Nil means the defaults.
	Thresholds func(table string) rules.Thresholds
	// Keep, if set, receives each table while its files are still at hand. Calls may overlap.
	Keep func(*Examined)
}

const (
	// Plain tables mostly wait for their footers. A log is held in memory whole, so fewer are read at once.
	plainWorkers   = 16
	managedWorkers = 4

	// The footers of a whole lake, and the least for one table, under footers.Auto.
	lakeFooters  = 10 * footers.AutoFiles
	leastFooters = 8
)

// auditor is one run.
type auditor struct {
	Options
	src     *source.Source
	scan    *report.Scan
	footers int
	logs    logReader
}

// Run audits every table under the locations. When ctx ends, it returns what it has, marked incomplete.
func Run(ctx context.Context, src *source.Source, locations []string, opts Options) (*report.Scan, error) {
	began := time.Now()
	if opts.Thresholds == nil {
		opts.Thresholds = func(string) rules.Thresholds { return rules.Defaults() }
	}
	a := &auditor{Options: opts, src: src, scan: &report.Scan{
		Schema: report.Schema, Version: opts.Version, Started: began.UTC().Truncate(time.Millisecond),
		Include: opts.Include, Exclude: opts.Exclude, Settings: opts.Spark.Report(), Tables: []report.Table{},
	}}
	a.logs.unreachable, a.logs.claimed = map[string]error{}, map[string]bool{}
	lake, err := a.survey(ctx, locations)
	if err != nil {
		return nil, err
	}
	a.footers = min(footers.AutoFiles, max(leastFooters, lakeFooters/max(1, len(lake.tables))))

	// Logs come first, since they can claim directories that look like plain tables.
	isPlain := func(t found) bool { return t.Kind == report.KindFiles }
	if err := a.examineAll(ctx, slices.DeleteFunc(slices.Clone(lake.tables), isPlain), managedWorkers); err != nil {
		return nil, err
	}
	a.logs.spareShared(a.scan.Tables)
	plain := slices.DeleteFunc(lake.tables, func(t found) bool { return !isPlain(t) || a.logs.claims(t.Table) })
	if err := a.examineAll(ctx, plain, plainWorkers); err != nil {
		return nil, err
	}
	rules.Rank(a.scan.Tables)

	a.scan.Coverage = src.Coverage(ctx, lake.gaps)
	a.scan.Warnings = slices.Concat(a.scan.Warnings, opts.Spark.Warnings, lake.warnings)
	if n := a.logs.unreadable; n > 0 {
		a.scan.Complete = false
		a.scan.Warnings = append(a.scan.Warnings, fmt.Sprintf("The log of %s could not be read, so live files are unknown there: %v", human.Plural(n, "table"), a.logs.firstErr))
	}
	a.scan.Seconds = time.Since(began).Round(time.Millisecond).Seconds()
	return a.scan, nil
}

func (a *auditor) examineAll(ctx context.Context, all []found, workers int) error {
	results := make([]report.Table, len(all))
	var group errgroup.Group
	group.SetLimit(workers)
	for i, t := range all {
		group.Go(func() error {
			examined, err := a.examine(ctx, t)
			if err != nil {
				return fmt.Errorf("%s: %w", t.Location(), err)
			}
			if results[i] = *examined.Table; a.Keep != nil {
				a.Keep(examined)
			}
			return nil
		})
	}
	err := group.Wait()
	a.scan.Tables = append(a.scan.Tables, results...)
	return err
}
