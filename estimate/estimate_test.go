package estimate_test

import (
	"cmp"
	"flag"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/lakescan/lakescan/estimate"
)

// oneByOne packs a split at a time, with none of Read's arithmetic on counts.
func oneByOne(files []estimate.Files, s estimate.Settings) [][]estimate.Split {
	var padded, weight int64
	for _, f := range files {
		if f.Size > 0 {
			padded += (f.Size + s.OpenCostBytes) * f.Count
		}
	}
	size := min(s.MaxPartitionBytes, max(s.OpenCostBytes, padded/int64(s.Parallelism)))
	var splits []estimate.Split
	var directories []int
	for _, f := range files {
		for range f.Count {
			for start := int64(0); start < f.Size; {
				length := f.Size - start
				if !f.Whole {
					length = min(length, size)
				}
				splits = append(splits, estimate.Split{File: len(directories), Start: start, Length: length})
				weight += length + s.OpenCostBytes
				start += length
			}
			directories = append(directories, f.Directory)
		}
	}
	slices.SortStableFunc(splits, func(a, b estimate.Split) int {
		return cmp.Or(directories[a.File]-directories[b.File], cmp.Compare(b.Length, a.Length))
	})
	pack := func(limit int64) (tasks [][]estimate.Split) {
		var held int64
		for _, split := range splits {
			if len(tasks) == 0 || held+split.Length > limit {
				tasks, held = append(tasks, nil), 0
			}
			tasks[len(tasks)-1] = append(tasks[len(tasks)-1], split)
			held += split.Length + s.OpenCostBytes
		}
		return tasks
	}
	if tasks := pack(size); s.MaxPartitions == 0 || len(tasks) <= s.MaxPartitions {
		return tasks
	}
	return pack(int64(math.Ceil(float64(weight) / float64(s.MaxPartitions))))
}

func TestCountsPackLikeSingleFiles(t *testing.T) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		t.Fatal(err)
	}
	rapid.Check(t, func(t *rapid.T) {
		// Many entries in one sort are counted by length, and few are sorted.
		fewest, lastDirectory := rapid.SampledFrom([]int{0, 0, 150}).Draw(t, "fewest"), rapid.IntRange(0, 2).Draw(t, "last")
		files := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) estimate.Files {
			return estimate.Files{
				Size: rapid.Int64Range(0, 900).Draw(t, "size"), Count: rapid.Int64Range(0, 30).Draw(t, "count"),
				Whole: rapid.Bool().Draw(t, "whole"), Directory: rapid.IntRange(0, lastDirectory).Draw(t, "directory"),
			}
		}), fewest, fewest+12).Draw(t, "files")
		slices.SortStableFunc(files, func(a, b estimate.Files) int { return a.Directory - b.Directory })
		settings := estimate.Settings{
			MaxPartitionBytes: rapid.Int64Range(20, 2000).Draw(t, "max"), OpenCostBytes: rapid.Int64Range(1, 200).Draw(t, "open"),
			Parallelism: rapid.IntRange(1, 40).Draw(t, "cores"), MaxPartitions: rapid.IntRange(0, 20).Draw(t, "limit"),
		}
		plan, err := estimate.Read(slices.Values(files), settings)
		if err != nil {
			t.Fatal(err)
		}
		got, want := plan.Tasks(slices.Values(files)), oneByOne(files, settings)
		if plan.Partitions != int64(len(want)) || !slices.EqualFunc(got, want, slices.Equal) {
			t.Fatalf("got %d partitions %v, want %v", plan.Partitions, got, want)
		}
	})
}

func TestABillionFiles(t *testing.T) {
	plan, err := estimate.Read(slices.Values([]estimate.Files{{Count: 1e9, Size: 7777}}), estimate.Defaults(8))
	if err != nil || plan.Partitions != 1e9/32 {
		t.Fatalf("got %+v, %v", plan, err)
	}
}

func TestRefusals(t *testing.T) {
	for name, c := range map[string]struct {
		files    estimate.Files
		settings estimate.Settings
	}{
		"no cores":        {estimate.Files{Size: 1, Count: 1}, estimate.Defaults(0)},
		"negative size":   {estimate.Files{Size: -1, Count: 1}, estimate.Defaults(8)},
		"overflow":        {estimate.Files{Size: 1 << 40, Count: 1 << 40}, estimate.Defaults(8)},
		"split size of 0": {estimate.Files{Size: 3, Count: 1}, estimate.Settings{MaxPartitionBytes: 10, Parallelism: 8}},
	} {
		if _, err := estimate.Read(slices.Values([]estimate.Files{c.files}), c.settings); err == nil {
			t.Errorf("%s: no error", name)
		}
	}
}
