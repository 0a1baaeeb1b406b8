package streamsink

import (
	"context"
	"errors"

	"github.com/lakescan/lakescan/internal/snapshot"
	"github.com/lakescan/lakescan/internal/store"
)

// Load reads the current version of the table under root, which is empty or ends in "/".
func Load(ctx context.Context, s *store.Store, root string, opts snapshot.Options) (*snapshot.Snapshot, error) {
	return nil, errors.ErrUnsupported
}
