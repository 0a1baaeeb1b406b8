package engines

import (
	"path"
	"slices"
	"strings"
)

const (
	// maxTarget bounds the groups, each of which takes memory even for one file.
	maxTarget = 1_000_000
	// surelyManyRows is a size at which a table is taken to hold more than one batch of rows.
	surelyManyRows = 1 << 30
)

// planner is DataFusion's file grouping, which Sail runs too.
type planner struct {
	// target is the most groups.
	target int64
	// recut lets a scan of at least minBytes be cut into equal byte ranges.
	recut    bool
	minBytes int64
	// rowsUnknown is set if the engine would not recut a table of up to batchRows, and we cannot tell.
	rowsUnknown bool
	batchRows   int64
}

// considerRows applies the optimizer's rule that a table known to fit in one batch is left alone.
// Only Parquet tells the engine its rows.
func (p *planner) considerRows(opts Options, batchRows int64) {
	if opts.Format == "parquet" {
		p.batchRows, p.rowsUnknown = batchRows, opts.Rows == nil
		p.recut = p.recut && (p.rowsUnknown || *opts.Rows > batchRows)
	}
}

func (p planner) recuts(total int64) bool {
	return p.recut && p.target > 1 && total >= max(p.minBytes, 1)
}

func ceilDiv(a, b int64) int64 { return (a-1)/b + 1 }

// pieces is how many equal runs cover n files or bytes. Rounding the run up can leave fewer than target.
func (p planner) pieces(n int64) int64 { return ceilDiv(n, ceilDiv(n, p.target)) }

// byCount is FileGroup::split_files.
func (p planner) byCount(files []File, order []int) [][]Split {
	if len(order) == 0 {
		return nil
	}
	splits := make([]Split, len(order))
	for i, file := range order {
		splits[i] = Split{File: file, Length: files[file].Size}
	}
	return slices.Collect(slices.Chunk(splits, int(ceilDiv(int64(len(order)), p.target))))
}

// byBytes is FileGroupPartitioner::repartition_evenly_by_size: the files end to end, cut evenly.
func (p planner) byBytes(files []File, order []int, total int64) [][]Split {
	var groups [][]Split
	var room int64
	for _, file := range order {
		for start := int64(0); start < files[file].Size; {
			if room == 0 {
				groups, room = append(groups, nil), ceilDiv(total, p.target)
			}
			length := min(room, files[file].Size-start)
			groups[len(groups)-1] = append(groups[len(groups)-1], Split{file, start, length})
			start, room = start+length, room-length
		}
	}
	return groups
}

var codecSuffixes = []string{".gz", ".bz2", ".xz", ".zst"}

func compressed(name, format string) bool {
	return format != "parquet" && slices.Contains(codecSuffixes, strings.ToLower(path.Ext(name)))
}
