// Package merge models what compaction makes of each directory of a table.
package merge

import (
	"iter"
	"math"
	"slices"
	"time"

	"github.com/lakescan/lakescan/estimate"
	"github.com/lakescan/lakescan/internal/fileset"
	"github.com/lakescan/lakescan/internal/footers"
	"github.com/lakescan/lakescan/report"
)

// Model is how one table's files would be merged.
type Model struct {
	Set    *fileset.Set
	Kind   report.Kind
	Target int64
	// Payload is the share of a small file that is data and not footer. 0 means all of it.
	Payload float64
}

// Merge is the compaction of one directory.
type Merge struct {
	Dir *fileset.Dir
	// Before and After count all the directory's files, and Small those that are rewritten.
	Before, After int64
	Small         report.Volume
	// Oldest and Newest are the times of its files, if they are known.
	Oldest, Newest time.Time

	written estimate.Files
}

// Removed returns how many fewer files the directory has afterwards.
func (m Merge) Removed() int64 { return m.Before - m.After }

// Removed returns how many fewer files there are after some merges.
func Removed(merges []Merge) (files int64) {
	for _, m := range merges {
		files += m.Removed()
	}
	return files
}

// SmallBytes returns the size under which a file is worth merging: three quarters of the target, as in Iceberg.
func (m Model) SmallBytes() int64 { return m.Target - m.Target/4 }

// Merges returns the directories in which merging the small files removes one.
func (m Model) Merges() (merges []Merge) {
	for i := range m.Set.Dirs {
		if dir := &m.Set.Dirs[i]; dir.Volume().Files > 1 {
			if merge := m.merge(dir); merge.Removed() > 0 {
				merges = append(merges, merge)
			}
		}
	}
	return merges
}

func (m Model) merge(dir *fileset.Dir) Merge {
	all := dir.Volume()
	merge := Merge{Dir: dir, Before: all.Files}
	merge.Oldest, merge.Newest = dir.Modified()
	var sizes []int64
	for _, g := range dir.Groups {
		for size := range g.Sizes() {
			if size < m.SmallBytes() {
				merge.Small.Files++
				merge.Small.Bytes += size
				if m.Kind == report.KindDelta {
					sizes = append(sizes, size)
				}
			}
		}
	}
	bytes := merge.Small.Bytes
	if m.Payload > 0 {
		bytes = int64(math.Ceil(float64(bytes) * m.Payload))
	}
	written := (bytes + m.Target - 1) / m.Target
	if m.Kind == report.KindDelta {
		written = m.deltaBins(sizes)
	}
	merge.After = all.Files - merge.Small.Files + written
	merge.written = estimate.Files{Count: written, Size: max(1, bytes/max(written, 1)), Whole: m.Set.Whole(dir.Groups[0].Class)}
	return merge
}

// deltaBins packs as OPTIMIZE does: smallest first, into one open bin.
func (m Model) deltaBins(sizes []int64) (bins int64) {
	slices.Sort(sizes)
	var held int64
	for _, size := range sizes {
		if bins == 0 || held+size > m.Target {
			bins, held = bins+1, 0
		}
		held += size
	}
	return bins
}

// After yields the table's files once some merges are done.
func (m Model) After(merges []Merge) iter.Seq[estimate.Files] {
	byDir := make(map[*fileset.Dir]*Merge, len(merges))
	for i := range merges {
		byDir[merges[i].Dir] = &merges[i]
	}
	return func(yield func(estimate.Files) bool) {
		for i := range m.Set.Dirs {
			if !m.dirAfter(i, byDir[&m.Set.Dirs[i]], yield) {
				return
			}
		}
	}
}

func (m Model) dirAfter(dir int, merge *Merge, yield func(estimate.Files) bool) bool {
	if merge != nil {
		written := merge.written
		written.Directory = m.Set.SortOf(dir)
		if !yield(written) {
			return false
		}
	}
	for _, g := range m.Set.Dirs[dir].Groups {
		file := estimate.Files{Count: 1, Whole: m.Set.Whole(g.Class), Directory: m.Set.SortOf(dir)}
		for file.Size = range g.Sizes() {
			if (merge == nil || file.Size >= m.SmallBytes()) && !yield(file) {
				return false
			}
		}
	}
	return true
}

// Outcome sums up some merges. count is the table's planner.
func (m Model) Outcome(merges []Merge, count func(iter.Seq[estimate.Files]) (int64, error)) (*report.Compacted, error) {
	outcome := &report.Compacted{TargetFileBytes: m.Target, Files: m.Set.Volume().Files}
	for _, merge := range merges {
		outcome.Files -= merge.Removed()
		outcome.RewriteBytes += merge.Small.Bytes
	}
	var err error
	outcome.Partitions, err = count(m.After(merges))
	return outcome, err
}

// Payload returns the share of the sampled files' bytes that lies in row groups, or 0 if it is unknown.
func Payload(sample footers.Sample, under int64) float64 {
	var data, all int64
	for _, result := range sample {
		if result.Footer != nil && result.Size < under {
			all += result.Size
			for _, g := range result.Footer.RowGroups {
				data += g.CompressedBytes
			}
		}
	}
	return min(1, max(0, float64(data)/float64(max(all, 1))))
}

// Equal returns what compaction makes of equal files in one directory, or nil if it gains nothing.
func Equal(files estimate.Files, target int64, packing estimate.Settings) (*report.Compacted, error) {
	bytes := files.Count * files.Size
	after := (bytes + target - 1) / target
	if after == 0 || after >= files.Count {
		return nil, nil
	}
	plan, err := estimate.Read(slices.Values([]estimate.Files{{Count: after, Size: bytes / after, Whole: files.Whole}}), packing)
	if err != nil {
		return nil, err
	}
	return &report.Compacted{TargetFileBytes: target, Files: after, Partitions: plan.Partitions, RewriteBytes: bytes}, nil
}
