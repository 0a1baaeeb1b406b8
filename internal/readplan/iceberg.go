package readplan

import (
	"cmp"
	"iter"
	"slices"

	"github.com/lakescan/lakescan/estimate"
	"github.com/lakescan/lakescan/internal/fileset"
	"github.com/lakescan/lakescan/internal/iceberg"
	"github.com/lakescan/lakescan/internal/snapshot"
)

const (
	icebergPlanner = "iceberg"
	// icebergRowGroupBytes is the default of write.parquet.row-group-size-bytes.
	icebergRowGroupBytes = 128 << 20
)

func (s Subject) planIceberg(files []snapshot.File) (iceberg.Planned, error) {
	return iceberg.Plan(files, iceberg.PlanOptions{
		Properties: s.Iceberg.Properties, Conf: s.Spark.Conf, ReaderOptions: s.Options,
		Parallelism: s.Spark.Cores, ShufflePartitions: int(s.Spark.ShufflePartitions),
	})
}

// byIceberg relies on each file's Arrival being its index in the snapshot.
func (s Subject) byIceberg() (*Cut, error) {
	files := slices.SortedFunc(s.Set.Named, func(a, b fileset.File) int { return cmp.Compare(a.Arrival, b.Arrival) })
	entries := make([]snapshot.File, len(files))
	for i, file := range files {
		entries[i] = s.Iceberg.Files[file.Arrival]
	}
	planned, err := s.planIceberg(entries)
	if err != nil {
		return nil, err
	}
	tasks := make([][]estimate.Split, len(planned.Tasks))
	for i, task := range planned.Tasks {
		for _, split := range task {
			tasks[i] = append(tasks[i], estimate.Split(split))
		}
	}
	c := fromTasks(icebergPlanner, files, tasks)
	c.MaxSplitBytes = planned.SplitBytes
	c.Doubt(planned.Caveats...)
	return c, nil
}

// countByIceberg assumes that the files have row groups of Iceberg's default size.
func (s Subject) countByIceberg(files iter.Seq[estimate.Files]) (int64, error) {
	var entries []snapshot.File
	for f := range files {
		entry := snapshot.File{Size: f.Size}
		for offset := int64(len("PAR1")); offset < f.Size; offset += icebergRowGroupBytes {
			entry.SplitOffsets = append(entry.SplitOffsets, offset)
		}
		for range f.Count {
			entries = append(entries, entry)
		}
	}
	planned, err := s.planIceberg(entries)
	return int64(len(planned.Tasks)), err
}
