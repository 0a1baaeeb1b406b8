package source

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/lakescan/lakescan/internal/catalog"
	"github.com/lakescan/lakescan/internal/listing"
	"github.com/lakescan/lakescan/internal/store"
	"github.com/lakescan/lakescan/report"
	"github.com/lakescan/lakescan/storage"
)

// Listed is what lies at a key.
type Listed struct {
	*catalog.Catalog
	Place *Place
	// Key is a folder's prefix, or a file's key if IsFile is set.
	Key    string
	IsFile bool
	// Exists is false if there is no object and no directory there.
	Exists bool
	Gaps   []report.Gap
}

// List catalogs the folder or the file at a key. When ctx ends, what is missing comes back as gaps.
func (p *Place) List(ctx context.Context, key string, opts catalog.Options) (*Listed, error) {
	l := &Listed{Catalog: catalog.New(opts), Place: p, Key: Folder(key)}
	list := l.fromStore
	if p.Saved() {
		list = l.fromSaved
	}
	if err := list(ctx, key); err != nil {
		if ctx.Err() == nil {
			return nil, fmt.Errorf("list %s: %w", p.Path(key), err)
		}
		l.Gaps = append(l.Gaps, report.Gap{Location: p.Root + l.Key, Cause: context.Cause(ctx).Error()})
	}
	l.Finish()
	l.Exists = l.Exists || l.Objects > 0 || len(l.Gaps) > 0 || key == ""
	return l, nil
}

func (l *Listed) fromStore(ctx context.Context, key string) error {
	s, err := l.Place.Store(ctx)
	if err != nil {
		return err
	}
	gaps, err := listing.Walk(ctx, s, l.Key, func(page []storage.Object) error {
		l.Add(page)
		return nil
	})
	l.Place.learnOrder(s)
	for _, gap := range gaps {
		l.Gaps = append(l.Gaps, l.Place.describe(gap))
	}
	// The key may name a file, which can be readable where listing is denied.
	if l.Objects > 0 || len(gaps) > 0 || key == "" || err != nil && !errors.Is(err, storage.ErrDenied) {
		return err
	}
	object, statErr := s.Stat(ctx, strings.TrimSuffix(key, "/"))
	switch {
	case statErr != nil && err == nil && !errors.Is(statErr, storage.ErrNotFound) && !errors.Is(statErr, storage.ErrDenied):
		return statErr
	case statErr != nil:
		return err
	case object.IsDir:
		l.Exists = true
		return err
	}
	l.addFile(object)
	return nil
}

// learnOrder writes only on the place's first listing, so later ones may run side by side.
func (p *Place) learnOrder(s *store.Store) {
	if order := s.Traits().Order; order != p.Order {
		p.Order = order
	}
}

// FirstPage returns one page of the files and folders directly in a folder of the store.
func (p *Place) FirstPage(ctx context.Context, folder string) (storage.ListResult, error) {
	s, err := p.Store(ctx)
	if err != nil {
		return storage.ListResult{}, err
	}
	defer p.learnOrder(s)
	return s.List(ctx, storage.ListRequest{Prefix: folder, ByFolder: true})
}

// Subfolders returns a local folder's subfolders in the disk's order, or nil anywhere else.
func (p *Place) Subfolders(ctx context.Context, folder string) []string {
	if p.Saved() || p.Scheme() != "file" {
		return nil
	}
	s, err := p.Store(ctx)
	if err != nil {
		return nil
	}
	_, folders, _ := listing.Folder(ctx, s, folder)
	return folders
}

func (l *Listed) addFile(object storage.Object) {
	l.Key, l.IsFile = object.Key, true
	l.Add([]storage.Object{object})
}

func (p *Place) describe(gap listing.Gap) report.Gap {
	described := report.Gap{Location: p.Root + gap.Prefix, Cause: gap.Cause.Error()}
	if gap.After != "" {
		described.After = p.Root + gap.After
	}
	if gap.Through != "" {
		described.Through = p.Root + gap.Through
	}
	return described
}

func (l *Listed) fromSaved(ctx context.Context, key string) (err error) {
	var file *storage.Object
	l.Gaps, err = l.Place.WalkSaved(ctx, key, func(batch []storage.Object) {
		l.Add(slices.DeleteFunc(batch, func(o storage.Object) bool {
			if strings.HasPrefix(o.Key, l.Key) {
				return false
			}
			if o.Key == key && !o.IsDir {
				file = new(o)
			}
			return true
		}))
	})
	if file != nil && l.Objects == 0 {
		l.addFile(*file)
	}
	return err
}

// WalkSaved passes on the saved listing's objects whose keys start with a prefix.
func (p *Place) WalkSaved(ctx context.Context, prefix string, emit func([]storage.Object)) ([]report.Gap, error) {
	at, meter := p.Location, p.source.Pool.Meter()
	at.Key = prefix
	return p.source.Saved.Walk(ctx, at, func(batch []storage.Object) error {
		var bytes int64
		for i := range batch {
			bytes += batch[i].Size
		}
		meter.Objects.Add(int64(len(batch)))
		meter.Bytes.Add(bytes)
		emit(batch)
		return nil
	})
}

// SavedKey returns the key that the saved listing says it covers, if that is in this place's bucket.
func (p *Place) SavedKey() (key string, ok bool) {
	if p.source.Saved.Location() == "" {
		return "", false
	}
	at, err := p.source.Pool.Locate(p.source.Saved.Location())
	return at.Key, err == nil && at.SparkRoot == p.SparkRoot
}
