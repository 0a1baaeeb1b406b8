package audit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/lakescan/lakescan/internal/catalog"
	"github.com/lakescan/lakescan/internal/fileindex"
	"github.com/lakescan/lakescan/internal/managed"
	"github.com/lakescan/lakescan/internal/rules"
	"github.com/lakescan/lakescan/internal/snapshot"
	"github.com/lakescan/lakescan/internal/sniff"
	"github.com/lakescan/lakescan/internal/tables"
	"github.com/lakescan/lakescan/report"
	"github.com/lakescan/lakescan/storage"
)

// logReader reads the logs of a run's managed tables, and remembers what bears on other tables.
type logReader struct {
	mu         sync.Mutex
	unreadable int
	firstErr   error
	// unreachable holds the buckets that cannot be reached, so that each table need not wait to learn it.
	unreachable map[string]error
	// claimed holds the full paths of directories in which a table has files outside its own root.
	claimed map[string]bool
}

// selectLive leaves e.Set nil if the live files cannot be known.
func (r *logReader) selectLive(ctx context.Context, t found, e *Examined) error {
	snap, err := r.load(ctx, t, snapshot.Options{
		Conf: e.Spark.Conf, SparkVersion: e.Spark.Version.String(), MetadataFile: t.metadataFile, History: true,
	})
	if err != nil {
		e.Table.Complete = false
		e.Table.Warnings = append(e.Table.Warnings, fmt.Sprintf("The log cannot be read, so the live files are unknown: %v", err))
		return nil
	}
	e.Snapshot, e.Table.Snapshot, e.Table.Warnings = snap, snap.Version, append(e.Table.Warnings, snap.Warnings...)
	if len(snap.Unsupported) > 0 {
		e.Table.Complete = false
		return nil
	}
	reader, err := fileindex.NewReader(e.Spark, nil)
	if err != nil {
		return err
	}
	e.Set = new(managed.Files(t.Place, t.Key, snap))
	if e.Set.Format = snap.Format; snap.Format == "" {
		e.Set.Format = sniff.Format(ctx, e.Set)
	}
	if e.Set.Whole = reader.WholeFiles(e.Set.Format); t.Kind == report.KindIceberg {
		e.Subject.Iceberg = snap
	}

	account := managed.Reconcile(t.Key, t.Dirs, snap)
	r.claim(t, account.Outside)
	if t.complete {
		e.Table.Storage.Retained, e.Table.Storage.Unreferenced = &account.Retained, account.Unreferenced
		e.Missing = confirmMissing(ctx, t, account.Unlisted)
	}
	return nil
}

func (r *logReader) load(ctx context.Context, t found, opts snapshot.Options) (snap *snapshot.Snapshot, err error) {
	r.mu.Lock()
	err = r.unreachable[t.Place.Root]
	r.mu.Unlock()
	if err == nil {
		if snap, err = managed.Load(ctx, t.Place, t.Key, t.Kind, opts); err == nil {
			return snap, nil
		}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.unreadable, r.firstErr = r.unreadable+1, cmp.Or(r.firstErr, err)
	if errors.Is(err, storage.ErrUnreachable) || errors.Is(err, storage.ErrCredentials) {
		r.unreachable[t.Place.Root] = err
	}
	return nil, err
}

// confirmMissing asks the store about a few of the files, since a commit may have followed the listing.
func confirmMissing(ctx context.Context, t found, keys []string) (paths []string) {
	s, err := t.Place.Store(ctx)
	if len(keys) == 0 || err != nil || t.Place.Saved() {
		return nil
	}
	for _, i := range slices.Compact([]int{0, len(keys) / 2, len(keys) - 1}) {
		if _, err := s.Stat(ctx, keys[i]); !errors.Is(err, storage.ErrNotFound) {
			return nil
		}
	}
	for _, key := range keys {
		paths = append(paths, t.Place.Root+key)
	}
	return paths
}

func (r *logReader) claim(t found, dirs map[string]bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for dir := range dirs {
		r.claimed[t.Place.Root+dir] = true
	}
}

// claims reports whether what looks like a plain table holds files of a managed one.
func (r *logReader) claims(t *tables.Table) bool {
	return len(r.claimed) > 0 && slices.ContainsFunc(t.Dirs, func(dir *catalog.Dir) bool { return r.claimed[t.Place.Root+dir.Key] })
}

// spareShared calls nothing unreferenced in a table whose folders another table also uses.
func (r *logReader) spareShared(managedTables []report.Table) {
	for i := range managedTables {
		t := &managedTables[i]
		for dir := range r.claimed {
			if strings.HasPrefix(dir, strings.TrimSuffix(t.Location, "/")+"/") {
				t.Storage.Unreferenced = nil
				t.Findings = slices.DeleteFunc(t.Findings, func(f report.Finding) bool { return f.Code == rules.DeadFiles })
				t.Warnings = append(t.Warnings, "Another table uses files under this location, so cleaning up this one can break it.")
				break
			}
		}
	}
}
