// Package advice compares a read's tasks with the cores, and says what to change.
package advice

import (
	"fmt"
	"iter"

	"github.com/lakescan/lakescan/estimate"
	"github.com/lakescan/lakescan/internal/human"
	"github.com/lakescan/lakescan/internal/sparkconf"
	"github.com/lakescan/lakescan/report"
)

// Spark's tuning guide recommends 2 to 3 tasks for each core. The sizes bracket its default split size.
const (
	tasksPerCore     = 2
	mostTasksPerCore = 3
	idealTaskBytes   = 128 << 20
	smallTaskBytes   = idealTaskBytes / 4
	largeTaskBytes   = idealTaskBytes * 4
	// Below tinyTaskBytes for each core, spreading the work costs more than it saves.
	tinyTaskBytes = 4 << 20
	// Tasks are uneven once the largest is this many times the median.
	unevenSkew = 3
)

// Input is a planned read.
type Input struct {
	Read   *report.Read
	Volume report.Volume
	Files  iter.Seq[estimate.Files]
	Spark  *sparkconf.Settings
	// Compacted is the read after compaction, if that gains something.
	Compacted *report.Compacted
}

// For returns the waves of tasks and the advice, best first.
func For(in Input) report.Outlook {
	cores, tasks := int64(in.Spark.Cores), in.Read.Partitions
	outlook := report.Outlook{Waves: ceilDiv(tasks, cores), IdleCores: (cores - tasks%cores) % cores}
	if tasks == 0 || in.Spark.Engine != sparkconf.Spark {
		return outlook
	}
	var empty int64
	if in.Read.EmptyPartitions != nil {
		empty = *in.Read.EmptyPartitions
	}
	working, bytes := max(1, tasks-empty), in.Volume.Bytes
	wanted := max(ceilDiv(bytes, idealTaskBytes), min(cores*tasksPerCore, ceilDiv(bytes, tinyTaskBytes)))
	switch {
	case tasks > cores*mostTasksPerCore && bytes/working < smallTaskBytes:
		outlook.Advice = in.tooMany(max(wanted, cores))
	case in.Read.TaskBytes.Max > largeTaskBytes || working*2 <= cores && wanted >= working*2:
		outlook.Advice = in.tooFew(working, max(wanted, working))
	case empty*4 >= tasks && wanted > 1:
		outlook.Advice = in.emptyTasks(empty, wanted)
	case in.Read.TaskSkew >= unevenSkew && in.Read.TaskBytes.Max > smallTaskBytes:
		outlook.Advice = []report.Advice{{Action: "repartition", Partitions: wanted, Message: fmt.Sprintf(
			"The largest task is %.1f times the median, and the stage waits for it. repartition(%d) evens out what follows, for a shuffle; coalesce would keep the skew.",
			in.Read.TaskSkew, wanted)}}
	default:
		outlook.Advice = []report.Advice{{Action: "none", Partitions: tasks, Message: fmt.Sprintf(
			"Nothing to change: %s of about %s on %s.", human.Plural(tasks, "task"), human.Bytes(in.Read.TaskBytes.Median), human.Plural(cores, "core"))}}
	}
	return outlook
}

func (in Input) tooMany(wanted int64) (advice []report.Advice) {
	if c := in.Compacted; c != nil && c.Files*2 <= in.Volume.Files {
		advice = append(advice, report.Advice{Action: "compact", Partitions: c.Partitions, Message: fmt.Sprintf(
			"Compact: the tasks are too many and too small because the files are. Only this saves opening them: %s become %s, read in %s. `scan compact` gives the commands.",
			human.Plural(in.Volume.Files, "file"), human.Count(c.Files), human.Plural(c.Partitions, "partition"))})
	}
	if conf, partitions := in.resized(wanted); partitions > 0 && partitions*2 <= in.Read.Partitions {
		advice = append(advice, report.Advice{Action: "conf", Conf: conf, Partitions: partitions, Message: fmt.Sprintf(
			"Pack more into each task, for %s. That needs no shuffle and no change of code, but every file is still opened.", human.Plural(partitions, "partition"))})
	}
	if in.Read.TaskSkew >= unevenSkew {
		return append(advice, report.Advice{Action: "repartition", Partitions: wanted, Message: fmt.Sprintf(
			"In code, repartition(%d): the largest task is %.1f times the median, and coalesce would merge neighbours whatever their size.", wanted, in.Read.TaskSkew)})
	}
	return append(advice, report.Advice{Action: "coalesce", Partitions: wanted, Message: fmt.Sprintf(
		"In code, coalesce(%d): the tasks are even, so merging neighbours keeps them even with no shuffle. coalesce(1) would pull the whole stage onto one task; repartition(1) would not.", wanted)})
}

func (in Input) tooFew(working, wanted int64) (advice []report.Advice) {
	problem := fmt.Sprintf("One task reads %s", human.Bytes(in.Read.TaskBytes.Max))
	if cores := int64(in.Spark.Cores); working < cores {
		problem = fmt.Sprintf("%s of %s have nothing to read", human.Count(cores-working), human.Plural(cores, "core"))
	}
	// Smaller splits are no use where files cannot be cut, or where the cuts already miss their row groups.
	if working == in.Read.Partitions && in.Read.TaskBytes.Max <= max(in.Read.MaxSplitBytes, in.packedBytes()) {
		if conf, partitions := in.resized(wanted); partitions > in.Read.Partitions {
			return []report.Advice{{Action: "conf", Conf: conf, Partitions: partitions, Message: fmt.Sprintf(
				"%s. Smaller splits give %s, with no shuffle. A Parquet row group still goes to one task.", problem, human.Plural(partitions, "partition"))}}
		}
	}
	return []report.Advice{{Action: "repartition", Partitions: wanted, Message: fmt.Sprintf(
		"%s, and these files cannot be cut finer. repartition(%d) spreads the work after the read; to spread the read too, rewrite them as smaller files or row groups.", problem, wanted)}}
}

func (in Input) packedBytes() int64 {
	if in.Read.Working == nil {
		return 0
	}
	return in.Read.Working.RepackedBytes
}

func (in Input) emptyTasks(empty, wanted int64) []report.Advice {
	problem := fmt.Sprintf("%s of %s read no row group", human.Count(empty), human.Plural(in.Read.Partitions, "task"))
	var largest int64
	for f := range in.Files {
		largest = max(largest, f.Size)
	}
	// A split of twice the bytes that a working task reads holds the midpoint of a row group.
	size := min(largest, 2*in.Volume.Bytes/max(1, in.Read.Partitions-empty))
	if conf, partitions := in.withSplitSize(size); partitions > 0 && partitions < in.Read.Partitions && partitions >= min(wanted, in.Read.Partitions-empty)/2 {
		return []report.Advice{{Action: "conf", Conf: conf, Partitions: partitions, Message: fmt.Sprintf(
			"%s, because the splits are smaller than the row groups. Larger splits give %s. For more parallelism, rewrite with smaller row groups.", problem, human.Plural(partitions, "partition"))}}
	}
	return []report.Advice{{Action: "repartition", Partitions: wanted, Message: fmt.Sprintf(
		"%s. repartition(%d) evens out what follows; coalesce would keep the gaps.", problem, wanted)}}
}

// resized returns the conf for about the wanted number of partitions, and the count that it gives.
func (in Input) resized(wanted int64) (map[string]string, int64) {
	if in.Read.Working == nil {
		return nil, 0
	}
	return in.withSplitSize(ceilDiv(in.Read.Working.PaddedBytes, wanted))
}

// withSplitSize returns a count of 0 where Spark's conf does not decide the read.
func (in Input) withSplitSize(size int64) (map[string]string, int64) {
	if in.Read.Working == nil {
		return nil, 0
	}
	conf, partitions, err := confFor(in.Files, in.Spark, ceilDiv(size, 1<<20)<<20, in.Spark.Packing.OpenCostBytes, in.Read.Working.PaddedBytes)
	if err != nil {
		return nil, 0
	}
	return conf, partitions
}

func ceilDiv(a, b int64) int64 { return (a + b - 1) / b }
