// Package listfile writes saved listings, and reads them and inventories in place of a store.
package listfile

import (
	"context"
	"errors"

	"github.com/lakescan/lakescan/internal/store"
	"github.com/lakescan/lakescan/report"
	"github.com/lakescan/lakescan/storage"
)

// Source is a saved listing or an inventory.
type Source interface {
	// Describe says what the file is and how old. What a walk learns is added after it.
	Describe() report.Listing
	// Location is the place that the file says it lists, or "" if it does not say.
	Location() string
	// Walk passes the objects of at's bucket whose keys start with at.Key to emit, in batches and in
	// any order. Calls to emit never overlap, and emit may keep a batch. What the file does not cover,
	// also because ctx ended, comes back as gaps.
	Walk(ctx context.Context, at storage.Location, emit func([]storage.Object) error) ([]report.Gap, error)
}

// Open recognises a file, which is local or in a store.
func Open(ctx context.Context, pool *store.Pool, file string) (Source, error) {
	return nil, errors.New("saved listings cannot be read yet")
}
