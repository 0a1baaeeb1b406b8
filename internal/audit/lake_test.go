package audit_test

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/parquet-go/parquet-go"

	"github.com/lakescan/lakescan/internal/audit"
	"github.com/lakescan/lakescan/internal/memstore"
	"github.com/lakescan/lakescan/internal/source"
	"github.com/lakescan/lakescan/internal/sparkconf"
	"github.com/lakescan/lakescan/internal/store"
	"github.com/lakescan/lakescan/report"
	"github.com/lakescan/lakescan/storage"
)

const (
	root = "s3a://lake/"
	kib  = 1 << 10
	mib  = 1 << 20
	gib  = 1 << 30
)

// lake builds a bucket. Its files are a month old, and read as zeros unless they are given content.
type lake struct {
	objects []storage.Object
	content map[string][]byte
	// denied says which list requests get a 403.
	denied func(storage.ListRequest) bool
}

func newLake() *lake { return &lake{content: map[string][]byte{}} }

// files adds count files. Each @ in the key becomes the file's number.
func (l *lake) files(key string, count int, size int64) *lake {
	for i := range count {
		l.objects = append(l.objects, storage.Object{Key: strings.ReplaceAll(key, "@", strconv.Itoa(i)), Size: size, Modified: time.Now().AddDate(0, -1, 0)})
	}
	return l
}

// fresh adds files that were written a minute ago.
func (l *lake) fresh(key string, count int, size int64) *lake {
	l.files(key, count, size)
	for i := range count {
		l.objects[len(l.objects)-1-i].Modified = time.Now().Add(-time.Minute)
	}
	return l
}

func (l *lake) holding(key string, count int, content []byte) *lake {
	for i := range count {
		l.content[strings.ReplaceAll(key, "@", strconv.Itoa(i))] = content
	}
	return l.files(key, count, int64(len(content)))
}

// delta adds a log of one commit for each list of actions.
func (l *lake) delta(table string, commits ...[]string) *lake {
	commits[0] = append(commits[0], `{"protocol":{"minReaderVersion":1,"minWriterVersion":2}}`,
		`{"metaData":{"id":"t","format":{"provider":"parquet"},"schemaString":"{\"type\":\"struct\",\"fields\":[]}","partitionColumns":[],"configuration":{}}}`)
	for version, actions := range commits {
		l.holding(fmt.Sprintf("%s/_delta_log/%020d.json", table, version), 1, []byte(strings.Join(actions, "\n")))
	}
	return l
}

func actions(verb, path string, count int, size int64) (lines []string) {
	for i := range count {
		lines = append(lines, fmt.Sprintf(`{%q:{"path":%q,"size":%d,"partitionValues":{},"modificationTime":1,"dataChange":true}}`,
			verb, strings.ReplaceAll(path, "@", strconv.Itoa(i)), size))
	}
	return lines
}

func parquetOf[Row any](t *testing.T, groups int, rows ...Row) []byte {
	t.Helper()
	var file bytes.Buffer
	writer := parquet.NewGenericWriter[Row](&file, parquet.MaxRowsPerRowGroup(int64(len(rows))))
	for range groups {
		if _, err := writer.Write(rows); err != nil {
			t.Fatal(err)
		}
	}
	if err := writer.Close(); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

type guardedBucket struct {
	*memstore.Bucket
	denied func(storage.ListRequest) bool
}

func (b guardedBucket) List(ctx context.Context, req storage.ListRequest) (storage.ListResult, error) {
	if b.denied != nil && b.denied(req) {
		return storage.ListResult{}, &storage.Error{Kind: storage.ErrDenied, Cause: "access denied"}
	}
	return b.Bucket.List(ctx, req)
}

func (l *lake) run(ctx context.Context, opts audit.Options, keys ...string) (*report.Scan, error) {
	bucket := memstore.New(storage.ByteOrder, slices.Clone(l.objects))
	bucket.Content = func(key string) []byte { return l.content[key] }
	pool := store.NewPool([]storage.Backend{memstore.Backend{Root: root, Bucket: guardedBucket{bucket, l.denied}}}, store.Options{})
	var err error
	if opts.Spark, err = sparkconf.Resolve(sparkconf.Input{Cores: 8}); err != nil {
		return nil, err
	}
	for i := range keys {
		keys[i] = root + keys[i]
	}
	return audit.Run(ctx, &source.Source{Pool: pool}, keys, opts)
}

func (l *lake) scan(t *testing.T, opts audit.Options, keys ...string) *report.Scan {
	t.Helper()
	scan, err := l.run(t.Context(), opts, keys...)
	if err != nil {
		t.Fatal(err)
	}
	return scan
}

// liveFiles returns the files of each table by its key, or -1 where they are unknown.
func liveFiles(scan *report.Scan) map[string]int64 {
	files := map[string]int64{}
	for _, table := range scan.Tables {
		if key := strings.TrimPrefix(table.Location, root); table.Files == nil {
			files[key] = -1
		} else {
			files[key] = *table.Files
		}
	}
	return files
}

func wantTables(t *testing.T, scan *report.Scan, want map[string]int64) {
	t.Helper()
	if got := liveFiles(scan); !maps.Equal(got, want) {
		t.Errorf("got tables %v, want %v", got, want)
	}
}
