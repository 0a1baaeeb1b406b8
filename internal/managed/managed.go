// Package managed recognises the tables whose log, not the listing, says which files are live.
package managed

import (
	"context"
	"slices"
	"strings"

	"github.com/lakescan/lakescan/internal/catalog"
	"github.com/lakescan/lakescan/internal/delta"
	"github.com/lakescan/lakescan/internal/filename"
	"github.com/lakescan/lakescan/internal/fileset"
	"github.com/lakescan/lakescan/internal/hudi"
	"github.com/lakescan/lakescan/internal/iceberg"
	"github.com/lakescan/lakescan/internal/partition"
	"github.com/lakescan/lakescan/internal/snapshot"
	"github.com/lakescan/lakescan/internal/source"
	"github.com/lakescan/lakescan/internal/store"
	"github.com/lakescan/lakescan/internal/streamsink"
	"github.com/lakescan/lakescan/report"
)

type format struct {
	kind report.Kind
	// folder holds the log, directly under the table's root.
	folder string
	load   func(context.Context, *store.Store, string, snapshot.Options) (*snapshot.Snapshot, error)
}

// formats come in order of precedence: Delta and Hudi can also publish metadata for other readers.
var formats = []format{
	{report.KindDelta, "_delta_log/", delta.Load},
	{report.KindHudi, ".hoodie/", hudi.Load},
	{report.KindIceberg, icebergFolder, iceberg.Load},
	{report.KindStream, "_spark_metadata/", streamsink.Load},
}

const icebergFolder = "metadata/"

func precedence(kind report.Kind) int {
	return slices.IndexFunc(formats, func(f format) bool { return f.kind == kind })
}

// Roots maps the root folders of managed tables to their kinds.
type Roots map[string]report.Kind

// Notice records the table whose log a directory is or lies in, if there is one.
func (r Roots) Notice(dirKey string, hasIcebergMetadata bool) {
	for _, f := range formats {
		at := strings.Index(dirKey, f.folder)
		if f.kind == report.KindIceberg {
			if at = len(dirKey) - len(f.folder); !hasIcebergMetadata || !strings.HasSuffix(dirKey, f.folder) {
				continue
			}
		}
		if at < 0 || at > 0 && dirKey[at-1] != '/' {
			continue
		}
		if known, ok := r[dirKey[:at]]; !ok || precedence(f.kind) < precedence(known) {
			r[strings.Clone(dirKey[:at])] = f.kind
		}
		return
	}
}

// Find returns the managed tables whose logs are among some directories.
func Find(dirs []*catalog.Dir) Roots {
	roots := Roots{}
	for _, dir := range dirs {
		roots.Notice(dir.Key, slices.ContainsFunc(dir.Groups, func(g catalog.Group) bool { return g.Class.Format == filename.IcebergMetadata }))
	}
	return roots
}

// NamedMetadata returns the root of the Iceberg table whose metadata file a key names.
func NamedMetadata(key string) (root string, ok bool) {
	dir, name := catalog.Split(key)
	return source.Parent(dir), filename.Classify(name, 1).Format == filename.IcebergMetadata
}

// Load reads the current version of the table under a root.
func Load(ctx context.Context, place *source.Place, root string, kind report.Kind, opts snapshot.Options) (*snapshot.Snapshot, error) {
	s, err := place.Store(ctx)
	if err != nil {
		return nil, err
	}
	return formats[precedence(kind)].load(ctx, s, root, opts)
}

// Files returns a snapshot's live files, one directory for each partition. Each file's Arrival is its
// index in the snapshot. The caller goes on to set the format.
func Files(place *source.Place, root string, snap *snapshot.Snapshot) fileset.Set {
	set := fileset.Set{Columns: snap.Columns, Inexact: snap.Inexact}
	var dirs []*catalog.Dir
	byName := map[string]*catalog.Dir{}
	for i, f := range snap.Files {
		if f.Size <= 0 {
			continue
		}
		dir := byName[f.Directory]
		if dir == nil {
			dir = &catalog.Dir{Key: root + source.Folder(f.Directory)}
			byName[f.Directory], dirs = dir, append(dirs, dir)
			set.Dirs = append(set.Dirs, fileset.Dir{Place: place, Key: dir.Key, Values: f.Partition})
		}
		_, name := catalog.Split(f.Key)
		class := filename.Classify(name, f.Size)
		class.Hidden, class.Whole = false, f.Whole
		if f.RowLog {
			class.Format = filename.Other
		}
		file := catalog.File{Arrival: int64(i), Hash: catalog.Hash(name), Foreign: f.Foreign}
		file.Key, file.Size, file.Modified = f.Key, f.Size, f.Modified
		dir.Put(file, class)
		set.HasDeletes = set.HasDeletes || f.DeletedRows > 0 || f.DeleteFiles > 0 || f.RowLog
	}
	for i, dir := range dirs {
		set.Dirs[i].Groups = dir.GroupRefs()
	}
	if slices.ContainsFunc(set.Columns, func(c report.Column) bool { return c.Type == "" }) {
		inferTypes(&set, place.SparkPath(root))
	}
	return set
}

// inferTypes types the columns from the directory names, as Spark does where the log names no types.
func inferTypes(set *fileset.Set, base string) {
	paths := make([]string, len(set.Dirs))
	for i, dir := range set.Dirs {
		paths[i] = dir.Place.SparkPath(dir.Key)
	}
	layout, err := partition.Discover(paths, []string{base}, partition.Options{})
	if err != nil || len(layout.Columns) != len(set.Columns) || slices.ContainsFunc(layout.Values, func(v []*string) bool { return v == nil }) {
		return
	}
	set.Columns = layout.Columns
	for i := range set.Dirs {
		set.Dirs[i].Values = layout.Values[i]
	}
}
