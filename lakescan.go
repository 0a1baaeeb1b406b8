// Package lakescan says how Spark will cut a table into partitions, and what is wrong with a lake's
// layout. It only reads.
//
// The caller passes in the storage backends that it needs, so this package links no cloud SDK.
package lakescan

import (
	"context"
	"errors"

	"github.com/lakescan/lakescan/internal/audit"
	"github.com/lakescan/lakescan/internal/footers"
	"github.com/lakescan/lakescan/internal/plan"
	"github.com/lakescan/lakescan/internal/source"
	"github.com/lakescan/lakescan/internal/sparkconf"
	"github.com/lakescan/lakescan/internal/store"
	"github.com/lakescan/lakescan/report"
	"github.com/lakescan/lakescan/storage"
)

// Options describe the stores and the Spark that reads them. Only Backends must be set. Each other
// field means what the scan command's flag of the same name does.
type Options struct {
	// Backends are tried in order for each location.
	Backends []storage.Backend
	// Concurrency caps the requests in flight. 0 picks the default.
	Concurrency int

	// Cores is Spark's default parallelism. 0 takes it from Conf, or else assumes 8.
	Cores int
	// SparkVersion is a release such as "3.5". Empty means the newest that has been checked.
	SparkVersion string
	// Conf holds Spark settings, as Spark spells them.
	Conf map[string]string
	// Footers is "none", "auto" or "all". Empty means "auto".
	Footers string

	// Format, ReaderOptions, Where and Then describe the read of Plan. Scan ignores them.
	Format        string
	ReaderOptions map[string]string
	Where         string
	Then          []string
	// Tasks makes Plan list every partition with its splits.
	Tasks bool
}

// Plan says what spark.read.load(locations...) does. A layout that Spark refuses is an error.
//
// A range that cannot be listed, or a context that ends, gives a result whose Complete is false.
func Plan(ctx context.Context, locations []string, opts Options) (*report.Plan, error) {
	src, spark, err := opts.resolve(locations)
	if err != nil {
		return nil, err
	}
	planner, err := plan.New(plan.Request{
		Spark: spark, Format: opts.Format, ReaderOptions: opts.ReaderOptions,
		Where: opts.Where, Footers: opts.Footers, Tasks: opts.Tasks, Then: opts.Then,
	})
	if err != nil {
		return nil, err
	}
	return planner.Plan(ctx, src, locations)
}

// Scan finds the tables under some locations and examines each.
//
// A range or a log that cannot be read, or a context that ends, gives a result whose Complete is false.
func Scan(ctx context.Context, locations []string, opts Options) (*report.Scan, error) {
	src, spark, err := opts.resolve(locations)
	if err != nil {
		return nil, err
	}
	mode, err := footers.ParseMode(opts.Footers)
	if err != nil {
		return nil, err
	}
	return audit.Run(ctx, src, locations, audit.Options{Spark: spark, Footers: mode})
}

func (o Options) resolve(locations []string) (*source.Source, *sparkconf.Settings, error) {
	if len(o.Backends) == 0 || len(locations) == 0 || o.Concurrency < 0 {
		return nil, nil, errors.New("lakescan needs a location, a backend, and a concurrency that is not negative")
	}
	spark, err := sparkconf.Resolve(sparkconf.Input{Version: o.SparkVersion, Cores: o.Cores, Conf: o.Conf})
	return &source.Source{Pool: store.NewPool(o.Backends, store.Options{Concurrency: o.Concurrency})}, spark, err
}
