//go:build unix

package local_test

import (
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/lakescan/lakescan/storage"
	"github.com/lakescan/lakescan/storage/local"
	"github.com/lakescan/lakescan/storage/storagetest"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// fill writes files in a new folder, and returns the disk and that folder's prefix.
func fill(t testing.TB, files map[string][]byte) (storage.Bucket, string) {
	dir := t.TempDir()
	for key, content := range files {
		must(t, os.MkdirAll(filepath.Dir(dir+"/"+key), 0o755))
		must(t, os.WriteFile(dir+"/"+key, content, 0o644))
	}
	disk, err := local.New(local.Options{}).Open(t.Context(), dir)
	must(t, err)
	return disk, dir[1:] + "/"
}

// walk returns the names under a prefix, without it, in the order listed.
func walk(t testing.TB, disk storage.Bucket, prefix string) (names []string) {
	page, err := disk.List(t.Context(), storage.ListRequest{Prefix: prefix, ByFolder: true})
	must(t, err)
	for _, object := range page.Objects {
		names = append(names, strings.TrimPrefix(object.Key, prefix))
	}
	for _, folder := range page.Folders {
		for _, name := range walk(t, disk, folder) {
			names = append(names, strings.TrimPrefix(folder, prefix)+name)
		}
	}
	return names
}

func numbered(count int) map[string][]byte {
	files := map[string][]byte{}
	for i := range count {
		files[fmt.Sprintf("part-%05d", i)] = nil
	}
	return files
}

func TestDiskKeepsTheContract(t *testing.T) {
	files := storagetest.Files()
	for key := range files {
		sameOnMacOS := runtime.GOOS == "darwin" && key == "odd/e\u0301"
		if path.Clean(key) != key || key == "odd/both/child" || sameOnMacOS {
			delete(files, key)
		}
	}
	disk, root := fill(t, files)
	storagetest.Run(t, disk, root, files)
}

func TestLocate(t *testing.T) {
	dir := t.TempDir()
	t.Chdir(dir)
	backend := local.New(local.Options{})
	for location, key := range map[string]string{
		"/":                    "",
		"/data/t":              "data/t",
		"/data//x/../t/":       "data/t/",
		"./t":                  dir[1:] + "/t",
		"hour=10:30/t":         dir[1:] + "/hour=10:30/t",
		"file:/data/a%20b":     "data/a%20b",
		"FILE:///data/t":       "data/t",
		"file://localhost/x/*": "x/*",
	} {
		got, err := backend.Locate(location)
		if want := (storage.Location{Root: "/", SparkRoot: "file:/", Key: key}); err != nil || got != want {
			t.Errorf("%s: got %#v, %v; want %#v", location, got, err, want)
		}
	}
	for location, foreign := range map[string]bool{"hdfs://host/t": true, "dbfs:/mnt/t": true, "file://host/t": false, "": false} {
		if _, err := backend.Locate(location); err == nil || errors.Is(err, storage.ErrOtherBackend) != foreign {
			t.Errorf("%q: got %v", location, err)
		}
	}
}

func TestAFolderListsInTheDisksOwnOrder(t *testing.T) {
	disk, root := fill(t, numbered(1500))
	dir, err := os.Open("/" + root)
	must(t, err)
	defer dir.Close()
	want, err := dir.Readdirnames(0)
	must(t, err)
	if !slices.Equal(walk(t, disk, root), want) {
		t.Error("the order differs from readdir's")
	}
}

func TestLinksAreFollowedButNotInCircles(t *testing.T) {
	disk, root := fill(t, map[string][]byte{"t/a": nil, "t/sub/b": nil, "other/c": nil})
	for link, target := range map[string]string{
		"t/file": "../other/c", "t/folder": "../other", "t/broken": "nowhere", "t/self": "self",
		"t/sub/up": "..", "t/above": "..", "t/root": "/", "other/back": "../t",
	} {
		must(t, os.Symlink(target, "/"+root+link))
	}
	got := walk(t, disk, root+"t/")
	slices.Sort(got)
	if want := []string{"a", "file", "folder/c", "sub/b"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestANamedPipeBlocksNothing(t *testing.T) {
	disk, root := fill(t, nil)
	must(t, syscall.Mkfifo("/"+root+"pipe", 0o644))
	if names := walk(t, disk, root+"pipe/"); len(names) > 0 {
		t.Errorf("listed %q", names)
	}
	if _, err := disk.Read(t.Context(), storage.ReadRequest{Key: root + "pipe", Length: 1}); err == nil {
		t.Error("read a pipe")
	}
}

func BenchmarkList(b *testing.B) {
	const files = 100_000
	disk, root := fill(b, numbered(files))
	for b.Loop() {
		walk(b, disk, root)
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*files), "ns/file")
}
