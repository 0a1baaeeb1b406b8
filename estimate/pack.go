package estimate

import (
	"cmp"
	"iter"
	"slices"
)

// Runs yields the partitions in order.
//
// Packing keeps one partition open. A split joins it if its length still fits, and then weighs its
// length plus the open cost. With 128 MiB and 4 MiB, 32 files of 7,777 bytes fit: the open cost of
// the last one is not part of the test.
func (p *Plan) Runs() iter.Seq[Run] {
	return func(yield func(Run) bool) {
		if p.SingleTask {
			yield(Run{1, p.Splits, p.Bytes})
			return
		}
		open := Run{Partitions: 1}
		for splits := range p.longestFirst {
			joining := min(splits.count, p.room(open, splits.length))
			open.Splits += joining
			open.Bytes += joining * splits.length
			left := splits.count - joining
			if left == 0 {
				continue
			}
			each := p.room(Run{}, splits.length)
			filled := (left - 1) / each
			if !yield(open) || filled > 0 && !yield(Run{filled, each, each * splits.length}) {
				return
			}
			left -= filled * each
			open = Run{1, left, left * splits.length}
		}
		if open.Splits > 0 {
			yield(open)
		}
	}
}

// room returns how many more splits of a length a partition takes. An empty one takes any split.
func (p *Plan) room(partition Run, length int64) int64 {
	free := p.PackedBytes - partition.Bytes - partition.Splits*p.openCost - length
	switch {
	case free >= 0:
		return free/(length+p.openCost) + 1
	case partition.Splits == 0:
		return 1
	}
	return 0
}

// Split is a byte range of one file.
type Split struct {
	// File counts from 0 through the files given, empty ones included.
	File          int
	Start, Length int64
}

// Tasks returns the splits of each partition. It takes the files that the plan was made of, in the
// order in which Spark lists them, since that order settles ties. Its memory grows with p.Splits.
func (p *Plan) Tasks(files iter.Seq[Files]) [][]Split {
	splits := make([]Split, 0, p.Splits)
	sortStart, directory, index := 0, 0, 0
	finishSort := func() {
		slices.SortFunc(splits[sortStart:], func(a, b Split) int {
			return cmp.Or(cmp.Compare(b.Length, a.Length), cmp.Compare(a.File, b.File), cmp.Compare(a.Start, b.Start))
		})
		sortStart = len(splits)
	}
	for f := range files {
		if f.Directory != directory && f.Size > 0 && f.Count > 0 {
			finishSort()
			directory = f.Directory
		}
		step := p.MaxSplitBytes
		if f.Whole {
			step = f.Size
		}
		for range f.Count {
			for start := int64(0); start < f.Size; start += step {
				splits = append(splits, Split{index, start, min(step, f.Size-start)})
			}
			index++
		}
	}
	finishSort()

	tasks := make([][]Split, 0, p.Partitions)
	for run := range p.Runs() {
		for range run.Partitions {
			tasks, splits = append(tasks, splits[:run.Splits:run.Splits]), splits[run.Splits:]
		}
	}
	return tasks
}
