// Package readplan runs the planner that applies to a set of files, and describes its tasks.
package readplan

import (
	"fmt"
	"iter"
	"slices"

	"github.com/lakescan/lakescan/estimate"
	"github.com/lakescan/lakescan/internal/fileset"
	"github.com/lakescan/lakescan/internal/footers"
	"github.com/lakescan/lakescan/internal/human"
	"github.com/lakescan/lakescan/internal/snapshot"
	"github.com/lakescan/lakescan/internal/sparkconf"
	"github.com/lakescan/lakescan/report"
)

// Subject is a read to plan.
type Subject struct {
	Set   *fileset.Set
	Spark *sparkconf.Settings
	// Iceberg is set for a table that Iceberg plans, with the reader's Options.
	Iceberg *snapshot.Snapshot
	Options map[string]string
	// Footers are those read so far. Engines other than Spark plan with them.
	Footers footers.Sample
}

// Cut is a planned read.
type Cut struct {
	report.Read
	// TaskRowCounts has the rows of each partition, once every footer is known.
	TaskRowCounts []int64
	// EngineConf holds the effective settings of an engine other than Spark.
	EngineConf map[string]string

	set   *fileset.Set
	files []fileset.File
	tasks [][]estimate.Split
	// spark lists the tasks on demand, since a count needs far less memory.
	spark *estimate.Plan
	rows  *rowModel
}

// Cut plans the read.
func (s Subject) Cut() (c *Cut, err error) {
	switch {
	case s.Spark.Engine != sparkconf.Spark:
		c, err = s.byEngine()
	case s.Iceberg != nil:
		c, err = s.byIceberg()
	default:
		c, err = BySpark(s.Set.Sizes, s.Spark)
	}
	if err != nil {
		return nil, err
	}
	c.set = s.Set
	c.Doubt(s.Set.Inexact...)
	return c, nil
}

// Count returns the partitions that the same planner would make of other files.
func (s Subject) Count(files iter.Seq[estimate.Files]) (int64, error) {
	if s.Iceberg != nil {
		return s.countByIceberg(files)
	}
	plan, err := estimate.Read(files, s.Spark.Packing)
	if err != nil {
		return 0, err
	}
	return plan.Partitions, nil
}

// BySpark plans files of which only the sizes are known.
func BySpark(files iter.Seq[estimate.Files], spark *sparkconf.Settings) (*Cut, error) {
	plan, err := estimate.Read(files, spark.Packing)
	if err != nil {
		return nil, err
	}
	c := &Cut{spark: plan, Read: report.Read{
		Planner: sparkconf.Spark, Accuracy: report.Exact, Partitions: plan.Partitions, Splits: plan.Splits,
		MaxSplitBytes: plan.MaxSplitBytes, FormulaPartitions: plan.Formula(),
		Working: &report.Working{
			OpenCostBytes: spark.Packing.OpenCostBytes, MaxPartitionBytes: spark.Packing.MaxPartitionBytes,
			PaddedBytes: plan.PaddedBytes, Parallelism: spark.Packing.Parallelism, BytesPerCore: plan.BytesPerCore,
			DecidedBy: string(plan.DecidedBy), RepackedFrom: plan.RepackedFrom,
		},
	}}
	if plan.RepackedFrom > 0 {
		c.Working.RepackedBytes = plan.PackedBytes
	}
	c.summarise(plan.Runs())
	c.Doubt(spark.Caveats...)
	return c, nil
}

// Doubt marks the count as an estimate, if there is a reason.
func (c *Cut) Doubt(reasons ...string) {
	if len(reasons) > 0 {
		c.Accuracy, c.Caveats = report.Estimated, append(c.Caveats, reasons...)
	}
}

// fromTasks describes a read whose planner lists its tasks.
func fromTasks(planner string, files []fileset.File, tasks [][]estimate.Split) *Cut {
	c := &Cut{files: files, tasks: tasks, Read: report.Read{Planner: planner, Accuracy: report.Exact, Partitions: int64(len(tasks))}}
	runs := make([]estimate.Run, len(tasks))
	for i, task := range tasks {
		runs[i] = estimate.Run{Partitions: 1, Splits: int64(len(task))}
		c.Splits += runs[i].Splits
		for _, split := range task {
			runs[i].Bytes += split.Length
		}
	}
	c.summarise(slices.Values(runs))
	return c
}

func (c *Cut) listTasks() {
	if c.tasks == nil && c.spark != nil {
		c.files = c.set.Files()
		c.tasks = c.spark.Tasks(fileset.ForPlanner(c.files))
	}
}

// maxListedSplits bounds the memory of a list of tasks, whatever the split size.
const maxListedSplits = 10_000_000

// Tasks lists every partition. The set must have kept every name.
func (c *Cut) Tasks() ([]report.Task, error) {
	if c.Splits > maxListedSplits {
		return nil, fmt.Errorf("the read has %s splits, and at most %s can be listed; narrow it with --where, or leave out --tasks",
			human.Count(c.Splits), human.Count(maxListedSplits))
	}
	c.listTasks()
	if c.set.OpenOrder != "" {
		c.Caveats = append(c.Caveats, c.set.OpenOrder)
	}
	tasks := make([]report.Task, len(c.tasks))
	for i, splits := range c.tasks {
		task := report.Task{Partition: i, Splits: make([]report.Split, len(splits)), Rows: new(int64)}
		for j, split := range splits {
			task.Bytes += split.Length
			task.Splits[j] = c.describe(split)
			if rows := task.Splits[j].Rows; rows == nil || task.Rows == nil {
				task.Rows = nil
			} else {
				*task.Rows += *rows
			}
		}
		tasks[i] = task
	}
	return tasks, nil
}

func (c *Cut) describe(split estimate.Split) report.Split {
	file := c.files[split.File]
	described := report.Split{Path: file.Path(), Start: split.Start, Length: split.Length}
	if c.rows != nil && c.rows.known(file) {
		rows, groups := c.rows.read(file, split, []int{})
		slices.Sort(groups)
		described.Rows, described.RowGroups = &rows, groups
	}
	return described
}
