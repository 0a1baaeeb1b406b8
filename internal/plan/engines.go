package plan

import (
	"cmp"
	"context"
	"errors"

	"github.com/lakescan/lakescan/internal/catalog"
	"github.com/lakescan/lakescan/internal/engines"
	"github.com/lakescan/lakescan/internal/fileindex"
	"github.com/lakescan/lakescan/internal/fileset"
	"github.com/lakescan/lakescan/internal/sniff"
)

// selectForEngine takes the files that an engine other than Spark reads.
func (p *Planner) selectForEngine(ctx context.Context, req fileindex.Request) (*fileindex.Selection, error) {
	if req.Where != nil {
		return nil, errors.New("--where follows Spark's rules; name the partition directories instead, or leave out --engine")
	}
	format := p.format
	if format == "" {
		var all fileset.Set
		for _, root := range req.Roots {
			for _, dir := range root.Dirs {
				all.Dirs = append(all.Dirs, fileset.Dir{Place: root.Place, Key: dir.Key, Groups: dir.GroupRefs()})
			}
		}
		format = cmp.Or(sniff.Format(ctx, &all), "parquet")
	}
	selection := &fileindex.Selection{}
	for _, root := range req.Roots {
		for _, dir := range root.Dirs {
			var seen, unseen catalog.Dir
			for _, g := range dir.Groups {
				for _, file := range g.Named {
					if engines.Sees(p.req.Spark.Engine, file.Key[len(root.Key):], format, file.Size) {
						seen.Put(file, g.Class)
					} else {
						unseen.Put(file, g.Class)
					}
				}
			}
			for _, g := range unseen.GroupRefs() {
				selection.Skipped.Add(fileindex.Filtered, root.Place, g)
			}
			if len(seen.Groups) > 0 {
				selection.Dirs = append(selection.Dirs, fileset.Dir{Place: root.Place, Key: dir.Key, Groups: seen.GroupRefs()})
			}
		}
	}
	return selection, nil
}
