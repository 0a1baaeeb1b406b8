package plan

import (
	"iter"
	"maps"
	"strconv"

	"github.com/lakescan/lakescan/estimate"
	"github.com/lakescan/lakescan/internal/advice"
	"github.com/lakescan/lakescan/internal/readplan"
	"github.com/lakescan/lakescan/internal/stages"
	"github.com/lakescan/lakescan/report"
)

// outlook says what follows a read, and what to change about it.
func (p *Planner) outlook(cut *readplan.Cut, volume report.Volume, files iter.Seq[estimate.Files], compacted *report.Compacted) (outlook report.Outlook, err error) {
	spark := p.req.Spark
	outlook = advice.For(advice.Input{Read: &cut.Read, Volume: volume, Files: files, Spark: spark, Compacted: compacted})
	var exactRows *int64
	if cut.RowsAccuracy == report.Exact {
		exactRows = cut.Rows
	}
	outlook.Stages = stages.Apply(p.then, stages.Input{
		Partitions: cut.Partitions, Bytes: volume.Bytes, Rows: cut.TaskRowCounts, TotalRows: exactRows,
		Cores: spark.Cores, ShuffleBytes: p.req.ShuffleBytes,
		ShufflePartitions: spark.ShufflePartitions, Adaptive: spark.Adaptive,
	})
	for i := range outlook.Stages {
		if cut.Accuracy == report.Estimated && !outlook.Stages[i].Shuffle && (i == 0 || outlook.Stages[i-1].Accuracy == report.Estimated) {
			outlook.Stages[i].Accuracy = report.Estimated
		}
	}
	if p.req.TargetPartitions > 0 && cut.Working != nil {
		outlook.Target, err = advice.Target(files, spark, p.req.TargetPartitions)
	}
	return outlook, err
}

// icebergTarget solves for Iceberg's own split size, since Spark's conf has no effect on it.
func icebergTarget(subject readplan.Subject, wanted, bytes int64) (*report.Target, error) {
	const option, leastSplit = "split-size", 1 << 20
	subject.Options = maps.Clone(subject.Options)
	padded := bytes + subject.Set.Volume().Files*subject.Spark.Packing.OpenCostBytes
	steps, partitions, err := advice.Nearest(wanted, padded/leastSplit+1, func(steps int64) (int64, error) {
		subject.Options[option] = strconv.FormatInt(steps*leastSplit, 10)
		cut, err := subject.Cut()
		if err != nil {
			return 0, err
		}
		return cut.Partitions, nil
	})
	return &report.Target{
		Wanted: wanted, Partitions: partitions, Conf: map[string]string{},
		Options: map[string]string{option: strconv.FormatInt(steps*leastSplit, 10)},
	}, err
}
