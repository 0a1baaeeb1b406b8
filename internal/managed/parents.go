package managed

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/lakescan/lakescan/internal/catalog"
	"github.com/lakescan/lakescan/internal/source"
	"github.com/lakescan/lakescan/report"
	"github.com/lakescan/lakescan/storage"
)

// icebergName matches what an Iceberg metadata folder holds, since one page may show only manifests.
var icebergName = regexp.MustCompile(`(\.metadata\.json(\.gz)?|-m\d+\.avro|/snap-\d[^/]*\.avro)$`)

// Around returns the root of the nearest managed table that holds a key. The error says why one could
// not be ruled out.
func Around(ctx context.Context, place *source.Place, key string) (root string, found bool, err error) {
	var parents []string
	for key != "" {
		key = source.Parent(key)
		parents = append(parents, key)
	}
	isRoot, errs := make([]bool, len(parents)), make([]error, len(parents))
	var wg sync.WaitGroup
	for i, parent := range parents {
		wg.Go(func() { isRoot[i], errs[i] = probe(ctx, place, parent) })
	}
	wg.Wait()
	if i := slices.Index(isRoot, true); i >= 0 {
		return parents[i], true, nil
	}
	if i := slices.IndexFunc(errs, func(err error) bool { return err != nil }); i >= 0 {
		return "", false, errs[i]
	}
	return "", false, nil
}

// probe takes one request where a page shows all of a folder, and otherwise one for each format.
func probe(ctx context.Context, place *source.Place, folder string) (isRoot bool, err error) {
	candidates := formats
	// On a disk the probes are cheaper than the page.
	if place.Scheme() != "file" {
		if page, err := place.FirstPage(ctx, folder); err == nil && page.Token == "" {
			candidates = slices.DeleteFunc(slices.Clone(formats), func(f format) bool { return !slices.Contains(page.Folders, folder+f.folder) })
		}
	}
	for _, f := range candidates {
		page, pageErr := place.FirstPage(ctx, folder+f.folder)
		if pageErr != nil && !errors.Is(pageErr, storage.ErrNotFound) {
			err = pageErr
		}
		if f.kind != report.KindIceberg && len(page.Objects)+len(page.Folders) > 0 ||
			slices.ContainsFunc(page.Objects, func(o storage.Object) bool { return icebergName.MatchString(o.Key) }) {
			return true, nil
		}
	}
	return false, err
}

// AroundInSaved is Around for a saved listing, which can answer only if it covers the whole bucket or
// shows such a table.
func AroundInSaved(ctx context.Context, place *source.Place, key string) (root string, found bool, err error) {
	covered, known := place.SavedKey()
	if key == "" {
		return "", false, nil
	}
	if !known || len(source.Folder(covered)) >= len(key) {
		return "", false, errors.New("the saved listing does not show the folders above it")
	}
	roots := Roots{}
	if _, err := place.WalkSaved(ctx, covered, func(batch []storage.Object) {
		for i := range batch {
			dir, name := catalog.Split(batch[i].Key)
			roots.Notice(dir, strings.Contains(name, ".metadata.json"))
		}
	}); err != nil {
		return "", false, err
	}
	for key != "" {
		if key = source.Parent(key); roots[key] != "" {
			return key, true, nil
		}
	}
	if covered != "" {
		return "", false, errors.New("the saved listing does not show all the folders above it")
	}
	return "", false, nil
}
