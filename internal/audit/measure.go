package audit

import (
	"slices"

	"github.com/lakescan/lakescan/internal/catalog"
	"github.com/lakescan/lakescan/internal/tables"
	"github.com/lakescan/lakescan/report"
)

// binLimits part the histogram of file sizes.
var binLimits = []int64{16 << 10, 128 << 10, 1 << 20, 8 << 20, 32 << 20, 96 << 20, 256 << 20, 1 << 30}

// measureStorage totals all that lies under the table, and what unfinished writes left there.
func (e *Examined) measureStorage(dirs []*catalog.Dir) {
	storage := &e.Table.Storage
	var left report.Volume
	for _, dir := range dirs {
		staging := tables.InStaging(dir.Key[len(e.Root):])
		for i := range dir.Groups {
			g := &dir.Groups[i]
			storage.Listed.Files += g.Count
			storage.Listed.Bytes += g.Bytes
			if !staging && !g.Class.Temporary {
				continue
			}
			left.Files, left.Bytes = left.Files+g.Count, left.Bytes+g.Bytes
			example := e.Place.Root + g.Example(dir.Key)
			if staging {
				example = e.Place.Path(dir.Key)
			}
			e.LeftoverExamples = append(e.LeftoverExamples, example)
			if _, newest := g.Modified(); newest.After(e.LeftoversWritten) {
				e.LeftoversWritten = newest
			}
		}
	}
	if e.LeftoverExamples = slices.Compact(e.LeftoverExamples); left.Files > 0 {
		storage.Leftovers = &left
	}
}

// measureFiles describes the live files.
func (e *Examined) measureFiles() {
	t, volume := e.Table, e.Set.Volume()
	t.Format, t.PartitionColumns = e.Set.Format, e.Set.Columns
	t.Files, t.Bytes, t.Directories = &volume.Files, &volume.Bytes, int64(len(e.Set.Dirs))
	if volume.Files == 0 {
		return
	}
	sizes := make([]int64, 0, volume.Files)
	for _, g := range e.Set.Groups() {
		if _, newest := g.Modified(); newest.After(t.Modified) {
			t.Modified = newest
		}
		for size := range g.Sizes() {
			sizes = append(sizes, size)
		}
	}
	slices.Sort(sizes)
	percentile := func(p int64) int64 { return sizes[(volume.Files*p+99)/100-1] }
	t.Sizes = &report.Sizes{
		Min: sizes[0], P10: percentile(10), P50: percentile(50), P90: percentile(90), P99: percentile(99), Max: percentile(100),
		Histogram: make([]report.Bin, len(binLimits)+1),
	}
	for i, limit := range binLimits {
		t.Sizes.Histogram[i].Below = limit
	}
	bin := 0
	for _, size := range sizes {
		for bin < len(binLimits) && size >= binLimits[bin] {
			bin++
		}
		t.Sizes.Histogram[bin].Files++
		t.Sizes.Histogram[bin].Bytes += size
	}
}
