package catalog

import (
	"hash/maphash"
	"strings"
)

// dirIndex finds directories by key. A table can have a directory for each of a million files, so
// the map holds no pointers for the collector to follow, and directories are allocated in blocks.
type dirIndex struct {
	seed   maphash.Seed
	byHash map[uint64]int32
	last   *Dir
	block  []dirSlot
}

// dirSlot has room for the one group that most directories have.
type dirSlot struct {
	dir   Dir
	group [1]Group
}

const mostDirsInBlock = 256

func newDirIndex() dirIndex {
	return dirIndex{seed: maphash.MakeSeed(), byHash: map[uint64]int32{}}
}

// dir returns the directory with a key, and adds it if it is new.
func (c *Catalog) dir(key string) *Dir {
	x := &c.index
	if x.last != nil && x.last.Key == key {
		return x.last
	}
	hash := maphash.String(x.seed, key)
	for ; x.byHash[hash] > 0; hash++ {
		if x.last = c.Dirs[x.byHash[hash]-1]; x.last.Key == key {
			return x.last
		}
	}
	if len(x.block) == 0 {
		x.block = make([]dirSlot, min(1+len(c.Dirs), mostDirsInBlock))
	}
	slot := &x.block[0]
	slot.dir = Dir{Key: strings.Clone(key), Groups: slot.group[:0]}
	x.block, x.last = x.block[1:], &slot.dir
	c.Dirs = append(c.Dirs, x.last)
	x.byHash[hash] = int32(len(c.Dirs))
	return x.last
}
