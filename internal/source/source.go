// Package source gives the objects under a location, from its store or from a saved listing.
package source

import (
	"github.com/lakescan/lakescan/internal/listfile"
	"github.com/lakescan/lakescan/internal/store"
)

// Source is where one run gets its files.
type Source struct {
	Pool *store.Pool
	// Saved, if set, stands in for listing the stores.
	Saved listfile.Source
}
