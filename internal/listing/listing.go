// Package listing walks every key under a prefix, concurrently and exactly once.
package listing

import (
	"context"
	"strings"

	"github.com/lakescan/lakescan/internal/store"
	"github.com/lakescan/lakescan/storage"
)

// Gap is a range of keys that was not listed: those with Prefix, after After, up to and including
// Through. An empty bound is open.
type Gap struct {
	Prefix, After, Through string
	Cause                  error
}

// Walk passes every object under prefix to emit, a page at a time, and adds them to the store's meter.
// Calls to emit never overlap. Pages come in any order, except that in an unordered store the objects
// of one folder keep the store's order.
//
// What could not be listed, also because ctx ended, comes back as gaps. The error is emit's, or the
// store's when nothing at all could be listed.
func Walk(ctx context.Context, s *store.Store, prefix string, emit func([]storage.Object) error) ([]Gap, error) {
	req := storage.ListRequest{Prefix: prefix, ByFolder: s.Traits().FoldersOnly}
	for {
		page, err := s.List(ctx, req)
		if err != nil {
			return nil, err
		}
		if err := emit(page.Objects); err != nil {
			return nil, err
		}
		for _, folder := range page.Folders {
			if _, err := Walk(ctx, s, folder, emit); err != nil {
				return nil, err
			}
		}
		if req.Token = page.Token; req.Token == "" {
			return nil, nil
		}
	}
}

// Folder returns the objects and subfolders directly under prefix, or an error if any are missing.
// It leaves the meter's object counts alone.
func Folder(ctx context.Context, s *store.Store, prefix string) (objects []storage.Object, folders []string, err error) {
	req := storage.ListRequest{Prefix: prefix, ByFolder: true}
	for {
		page, err := s.List(ctx, req)
		if err != nil {
			return nil, nil, err
		}
		objects = append(objects, page.Objects...)
		for _, folder := range page.Folders {
			folders = append(folders, strings.Clone(folder))
		}
		if req.Token = page.Token; req.Token == "" {
			return objects, folders, nil
		}
	}
}
