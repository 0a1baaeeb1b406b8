package audit

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/lakescan/lakescan/internal/catalog"
	"github.com/lakescan/lakescan/internal/footers"
	"github.com/lakescan/lakescan/internal/glob"
	"github.com/lakescan/lakescan/internal/managed"
	"github.com/lakescan/lakescan/internal/source"
	"github.com/lakescan/lakescan/internal/tables"
	"github.com/lakescan/lakescan/report"
	"github.com/lakescan/lakescan/storage"
)

// found is a table with what its surroundings say about it.
type found struct {
	*tables.Table
	complete     bool
	metadataFile string
	// caution says that a managed table around this one could not be ruled out.
	caution string
}

// lake is the outcome of listing.
type lake struct {
	tables   []found
	gaps     []report.Gap
	warnings []string
	// covered holds the folders that have been listed, so that overlapping locations count once.
	covered []string
}

// survey lists the locations and finds their tables. One that fails is a gap, unless all do.
func (a *auditor) survey(ctx context.Context, locations []string) (*lake, error) {
	places := make([]*source.Place, len(locations))
	for i, location := range locations {
		var err error
		if places[i], err = a.src.Place(location); err != nil {
			return nil, err
		}
		a.scan.Locations = append(a.scan.Locations, places[i].Path(places[i].Key))
	}
	slices.SortStableFunc(places, func(a, b *source.Place) int { return len(a.Key) - len(b.Key) })
	l := &lake{}
	var failure error
	for _, place := range places {
		path := place.SparkRoot + source.Folder(place.Key)
		if slices.ContainsFunc(l.covered, func(folder string) bool { return strings.HasPrefix(path, folder) }) {
			continue
		}
		if err := a.surveyPlace(ctx, place, l); err != nil {
			failure = err
			l.gaps = append(l.gaps, report.Gap{Location: place.Root + source.Folder(place.Key), Cause: err.Error()})
		}
	}
	if len(l.covered) == 0 {
		return nil, failure
	}
	return l, nil
}

func (a *auditor) surveyPlace(ctx context.Context, place *source.Place, l *lake) error {
	opts := catalog.Options{AllNames: a.Footers == footers.All}
	key, metadataFile := place.Key, ""
	if root, ok := managed.NamedMetadata(key); ok {
		key, metadataFile = root, key
	}
	listed, err := place.List(ctx, key, opts)
	if err != nil {
		return err
	}
	if !listed.Exists {
		if glob.IsPattern(key) {
			return fmt.Errorf("nothing is at %s; name the folder, and choose tables in it with --include", place)
		}
		return fmt.Errorf("nothing is at %s; check the spelling and the letter case", place)
	}

	var caution string
	if managed.Find(listed.Dirs)[listed.Key] == "" {
		root, inside, err := a.around(ctx, place, listed.Key)
		if inside {
			l.warnings = append(l.warnings, fmt.Sprintf("%s lies inside the table %s, which is reported whole.", place.Path(key), place.Path(root)))
			if listed, err = place.List(ctx, root, opts); err != nil {
				return err
			}
		} else if err != nil {
			caution = "First make sure that this is not part of a Delta, Iceberg or Hudi table or a streaming sink, which a rewrite would destroy: the folders above it could not be checked."
			l.warnings = append(l.warnings, fmt.Sprintf("A Delta, Iceberg or Hudi table around %s could not be ruled out: %v", place.Path(key), err))
		}
	}

	l.covered, l.gaps = append(l.covered, place.SparkRoot+source.Folder(listed.Key)), append(l.gaps, listed.Gaps...)
	a.scan.Objects += listed.Objects
	a.scan.Bytes += listed.Bytes
	for _, t := range tables.Find(listed, tables.Patterns{Include: a.Include, Exclude: a.Exclude, Roots: a.Tables}) {
		f := found{Table: t, caution: caution, complete: !slices.ContainsFunc(listed.Gaps, func(gap report.Gap) bool { return touches(gap, t) })}
		if t.Key == listed.Key {
			f.metadataFile = metadataFile
		}
		l.tables = append(l.tables, f)
	}
	return nil
}

// around leaves the store alone when there is a saved listing, unless a rewrite may follow.
func (a *auditor) around(ctx context.Context, place *source.Place, key string) (root string, inside bool, err error) {
	if place.Saved() {
		if root, inside, err = managed.AroundInSaved(ctx, place, key); err == nil || a.Keep == nil {
			return root, inside, err
		}
	}
	return managed.Around(ctx, place, key)
}

// touches reports whether an unlisted range may hold files of a table.
func touches(gap report.Gap, t *tables.Table) bool {
	folder, order := t.Place.Root+t.Key, t.Place.Order
	within := func(path string) bool { return strings.HasPrefix(path, folder) }
	if !strings.HasPrefix(folder, gap.Location) {
		return within(gap.Location)
	}
	return order == storage.Unordered ||
		(gap.After == "" || within(gap.After) || order.Compare(gap.After, folder) < 0) &&
			(gap.Through == "" || order.Compare(gap.Through, folder) >= 0)
}
