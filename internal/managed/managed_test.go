package managed

import (
	"reflect"
	"testing"

	"github.com/lakescan/lakescan/internal/catalog"
	"github.com/lakescan/lakescan/internal/memstore"
	"github.com/lakescan/lakescan/internal/snapshot"
	"github.com/lakescan/lakescan/internal/source"
	"github.com/lakescan/lakescan/internal/store"
	"github.com/lakescan/lakescan/report"
	"github.com/lakescan/lakescan/storage"
)

func objects(keys ...string) (listed []storage.Object) {
	for _, key := range keys {
		listed = append(listed, storage.Object{Key: key, Size: 10})
	}
	return listed
}

func dirs(keys ...string) []*catalog.Dir {
	c := catalog.New(catalog.Options{})
	c.Add(objects(keys...))
	c.Finish()
	return c.Dirs
}

var lake = []string{
	"d/_delta_log/0.json", "d/metadata/v1.metadata.json", "d/p=1/a.parquet",
	"h/.hoodie/hoodie.properties", "h/.hoodie/metadata/.hoodie/hoodie.properties", "h/x/a.parquet",
	"i/metadata/00001-a.gz.metadata.json", "i/data/p=1/a.parquet",
	"s/_spark_metadata/0", "s/p=1/a.parquet",
	"plain/metadata/notes.json", "plain/old_delta_log/0.json", "plain/p=1/a.parquet",
}

func TestFind(t *testing.T) {
	want := Roots{"d/": report.KindDelta, "h/": report.KindHudi, "i/": report.KindIceberg, "s/": report.KindStream}
	if got := Find(dirs(lake...)); !reflect.DeepEqual(got, want) {
		t.Errorf("got %v", got)
	}
}

func TestAround(t *testing.T) {
	for _, pageSize := range []int{1, 1000} {
		bucket := memstore.New(storage.ByteOrder, objects(lake...))
		bucket.Listing.PageSize = pageSize
		src := &source.Source{Pool: store.NewPool([]storage.Backend{memstore.Backend{Root: "s3a://lake/", Bucket: bucket}}, store.Options{})}
		for key, want := range map[string]string{"d/p=1/": "d/", "h/x/": "h/", "i/data/p=1/": "i/", "s/p=1/a.parquet": "s/", "plain/p=1/": ""} {
			place, err := src.Place("s3a://lake/" + key)
			if err != nil {
				t.Fatal(err)
			}
			if root, found, err := Around(t.Context(), place, key); root != want || found != (want != "") || err != nil {
				t.Errorf("%s with pages of %d: %q, %v, %v", key, pageSize, root, found, err)
			}
		}
	}
}

func TestReconcile(t *testing.T) {
	listed := dirs("t/live.parquet", "t/vector.bin", "t/old.parquet", "t/_change_data/c.parquet", "t/stray.parquet", "t/_delta_log/0.json", "t/.live.parquet.crc")
	snap := &snapshot.Snapshot{
		Files:     []snapshot.File{{Key: "t/live.parquet"}, {Key: "t/lost.parquet"}, {Key: "other/a.parquet"}},
		Auxiliary: []string{"t/vector.bin"},
		Retained:  []string{"t/old.parquet", "t/_change_data/c.parquet", "t/vacuumed.parquet"},
	}
	want := Account{Retained: report.Volume{Files: 2, Bytes: 20}, Unlisted: []string{"t/lost.parquet"}, Outside: map[string]bool{"other/": true}}
	if got := Reconcile("t/", listed, snap); !reflect.DeepEqual(got, want) {
		t.Errorf("without the history: %+v", got)
	}
	snap.HistoryKnown, want.Unreferenced = true, &report.Volume{Files: 1, Bytes: 10}
	if got := Reconcile("t/", listed, snap); !reflect.DeepEqual(got, want) {
		t.Errorf("with the history: %+v", got)
	}
}
