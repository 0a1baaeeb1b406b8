package store

import (
	"context"
	"io"

	"github.com/lakescan/lakescan/storage"
)

// Reader returns an object as a file. Each read is one request, so buffer small reads.
func (s *Store) Reader(ctx context.Context, object storage.Object) *io.SectionReader {
	return io.NewSectionReader(readerAt{ctx, s, object}, 0, object.Size)
}

type readerAt struct {
	ctx    context.Context
	store  *Store
	object storage.Object
}

func (r readerAt) ReadAt(p []byte, offset int64) (int, error) {
	data, err := r.store.Read(r.ctx, r.object, offset, int64(len(p)))
	return copy(p, data), err
}
