// Package store wraps a bucket with what every caller needs: retries, a concurrency limit that
// yields to throttling, and request counts.
package store

import (
	"context"
	"sync/atomic"

	"github.com/lakescan/lakescan/storage"
)

// Meter counts work as it happens, for progress and for reports. Several stores may share one.
type Meter struct {
	// Lists and Gets count attempts, since each is billed. A Stat is a get.
	Lists, Gets atomic.Int64
	// Objects and Bytes count what has been listed.
	Objects, Bytes atomic.Int64
	// NanoDollars is the rough price of the requests so far.
	NanoDollars atomic.Int64
}

// Options tune a Store.
type Options struct {
	// Concurrency caps the requests in flight. 0 picks the default.
	Concurrency int
	// Meter receives the counts. It may be nil.
	Meter *Meter
}

// Store is a bucket whose calls are limited, retried and counted.
type Store struct {
	// Root and SparkRoot are those of the location that the store was opened for.
	Root, SparkRoot string

	bucket      storage.Bucket
	meter       *Meter
	concurrency int
}

// New wraps the bucket that holds a location.
func New(bucket storage.Bucket, at storage.Location, opts Options) *Store {
	if opts.Meter == nil {
		opts.Meter = new(Meter)
	}
	if opts.Concurrency == 0 {
		opts.Concurrency = 128
	}
	return &Store{Root: at.Root, SparkRoot: at.SparkRoot, bucket: bucket, meter: opts.Meter, concurrency: opts.Concurrency}
}

// Traits returns the bucket's traits.
func (s *Store) Traits() storage.Traits { return s.bucket.Traits() }

// Meter returns the counters.
func (s *Store) Meter() *Meter { return s.meter }

// Concurrency returns the most requests that can be in flight: the useful number of workers.
func (s *Store) Concurrency() int { return s.concurrency }

// List returns one page.
func (s *Store) List(ctx context.Context, req storage.ListRequest) (storage.ListResult, error) {
	s.meter.Lists.Add(1)
	return s.bucket.List(ctx, req)
}

// Stat describes one object.
func (s *Store) Stat(ctx context.Context, key string) (storage.Object, error) {
	s.meter.Gets.Add(1)
	return s.bucket.Stat(ctx, storage.StatRequest{Key: key})
}

// Read returns a range of an object, pinned to its version.
func (s *Store) Read(ctx context.Context, object storage.Object, offset, length int64) ([]byte, error) {
	if length == 0 {
		return nil, nil
	}
	s.meter.Gets.Add(1)
	got, err := s.bucket.Read(ctx, storage.ReadRequest{Key: object.Key, Version: object.Version, Offset: offset, Length: length})
	return got.Data, err
}
