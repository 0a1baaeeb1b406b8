// Package local reads the file system as a bucket.
//
// Keys are absolute paths without the root. Folders list in the file system's own order and
// symbolic links are followed, both as in Hadoop's local file system.
package local

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/lakescan/lakescan/storage"
)

// Options configure the backend. There are none yet.
type Options struct{}

// New returns the backend for paths and file: URIs.
func New(Options) storage.Backend { return backend{} }

type backend struct{}

var (
	// A scheme has two letters or more, so that a Windows drive is not taken for one.
	uriScheme  = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9+.-]+:/`)
	fileScheme = regexp.MustCompile(`^(?i)file:(//([^/]*))?`)
)

func (backend) Locate(location string) (storage.Location, error) {
	path, err := pathOf(location)
	if err != nil {
		return storage.Location{}, err
	}
	absolute, err := filepath.Abs(path)
	if err != nil {
		return storage.Location{}, err
	}
	volume := filepath.VolumeName(absolute)
	key := strings.TrimPrefix(filepath.ToSlash(absolute[len(volume):]), "/")
	if key != "" && os.IsPathSeparator(path[len(path)-1]) {
		key += "/"
	}
	root := filepath.ToSlash(volume) + "/"
	return storage.Location{Root: root, SparkRoot: "file:/" + strings.TrimPrefix(root, "/"), Key: key}, nil
}

// pathOf strips a file: scheme. Like Hadoop, it does not percent-decode the rest.
func pathOf(location string) (string, error) {
	path := location
	if uriScheme.MatchString(location) {
		scheme := fileScheme.FindStringSubmatch(location)
		if scheme == nil {
			return "", storage.ErrOtherBackend
		}
		if host := scheme[2]; host != "" && host != "localhost" {
			return "", &storage.Error{Cause: "a file: URI cannot name a host", Hint: "write file:///PATH, with three slashes"}
		}
		path = location[len(scheme[0]):]
		if drive := strings.TrimPrefix(path, "/"); filepath.VolumeName(drive) != "" {
			path = drive
		}
	}
	if path == "" {
		return "", errors.New("the location is empty")
	}
	return path, nil
}

func (b backend) Open(_ context.Context, location string) (storage.Bucket, error) {
	at, err := b.Locate(location)
	if err != nil {
		return nil, err
	}
	return disk{root: at.Root}, nil
}
