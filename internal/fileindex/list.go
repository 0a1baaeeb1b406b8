package fileindex

import (
	"slices"
	"strings"

	"github.com/lakescan/lakescan/internal/catalog"
	"github.com/lakescan/lakescan/internal/filename"
	"github.com/lakescan/lakescan/internal/fileset"
	"github.com/lakescan/lakescan/internal/sparkconf"
)

// listedDir is a directory in which Spark's own listing finds data files.
type listedDir struct {
	fileset.Dir
	isRoot bool
}

// list drops what Spark's listing hides below one root. The root's own name is exempt.
func (r *Reader) list(root Root, flat bool, req Request, skipped *Skips) []listedDir {
	dirs := root.Dirs
	if req.Ordered {
		dirs = slices.SortedFunc(slices.Values(dirs), treeOrder(root.Place, req.Folders))
	}
	// Up to 4.2 the flat listing has name rules of its own.
	flatRules := flat && r.Spark.Version < sparkconf.V43
	inSinkLog := strings.Contains("/"+root.Key, "/_spark_metadata/")
	hidesMarkers := root.Place.Scheme() == "s3a"

	listed := make([]listedDir, 0, len(dirs))
	groups := make([]*catalog.Group, 0, len(dirs))
	for _, dir := range dirs {
		hidden := inSinkLog || hidesFolder(dir.Key[len(root.Key):], flatRules)
		start := len(groups)
		for i := range dir.Groups {
			switch g := &dir.Groups[i]; {
			case g.Class.Marker && hidesMarkers:
			case hidden || g.Class.Hidden:
				skipped.Add(Hidden, root.Place, g)
			default:
				groups = append(groups, g)
			}
		}
		if len(groups) > start {
			listed = append(listed, listedDir{fileset.Dir{Place: root.Place, Key: dir.Key, Groups: slices.Clip(groups[start:])}, dir.Key == root.Key})
		}
	}
	return listed
}

// hidesFolder follows HadoopFSUtils, which spares the names of Parquet's summary files.
func hidesFolder(relative string, flatRules bool) bool {
	for name := range strings.SplitSeq(relative, "/") {
		switch {
		case !filename.IsHidden(name):
		case flatRules && (name == "_metadata" || name == "_common_metadata" || name[0] != '_' && name[0] != '.'):
		case !flatRules && (strings.HasPrefix(name, "_metadata") || strings.HasPrefix(name, "_common_metadata")):
		default:
			return true
		}
	}
	return false
}

// withoutRepeats lists each file once where roots overlap.
func withoutRepeats(listed []listedDir) []listedDir {
	var distinct []listedDir
	repeats := map[string][]*catalog.Group{}
	for _, dir := range listed {
		path := dir.Place.Root + dir.Key
		if _, seen := repeats[path]; seen {
			repeats[path] = append(repeats[path], dir.Groups...)
		} else {
			repeats[path] = nil
			distinct = append(distinct, dir)
		}
	}
	for i, dir := range distinct {
		if more := repeats[dir.Place.Root+dir.Key]; more != nil {
			distinct[i].Groups = union(slices.Concat(dir.Groups, more))
		}
	}
	return distinct
}

// union needs every name, which the caller keeps when paths overlap.
func union(groups []*catalog.Group) []*catalog.Group {
	var dir catalog.Dir
	seen := map[string]bool{}
	for _, g := range groups {
		for _, file := range g.Named {
			if !seen[file.Key] {
				seen[file.Key] = true
				dir.Put(file, g.Class)
			}
		}
	}
	return dir.GroupRefs()
}
