package compact

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/lakescan/lakescan/internal/audit"
	"github.com/lakescan/lakescan/internal/footers"
	"github.com/lakescan/lakescan/internal/memstore"
	"github.com/lakescan/lakescan/internal/source"
	"github.com/lakescan/lakescan/internal/sparkconf"
	"github.com/lakescan/lakescan/internal/store"
	"github.com/lakescan/lakescan/report"
	"github.com/lakescan/lakescan/storage"
)

const (
	mib = 1 << 20
	day = 24 * time.Hour
)

type lake struct {
	objects []storage.Object
	content map[string][]byte
}

// files adds equal files, numbered by the pattern's %d.
func (l *lake) files(pattern string, count int, size int64, age time.Duration) *lake {
	for i := range count {
		l.objects = append(l.objects, storage.Object{Key: fmt.Sprintf(pattern, i), Size: size, Modified: time.Now().Add(-age)})
	}
	return l
}

// delta adds a log that makes a Delta table of the files under t/p=1/.
func (l *lake) delta() *lake {
	log := `{"protocol":{"minReaderVersion":1}}
{"metaData":{"schemaString":"{\"fields\":[{\"name\":\"p\",\"type\":\"integer\"}]}","partitionColumns":["p"]}}`
	for _, object := range l.objects {
		log += fmt.Sprintf("\n"+`{"add":{"path":%q,"size":%d,"modificationTime":1,"partitionValues":{"p":"1"}}}`, object.Key[len("t/"):], object.Size)
	}
	key := fmt.Sprintf("t/_delta_log/%020d.json", 0)
	l.objects, l.content = append(l.objects, storage.Object{Key: key, Size: int64(len(log))}), map[string][]byte{key: []byte(log)}
	return l
}

func (l *lake) plan(t *testing.T, key string, budget int64) *report.Compaction {
	t.Helper()
	bucket := memstore.New(storage.ByteOrder, l.objects)
	bucket.Content = func(key string) []byte { return l.content[key] }
	src := &source.Source{Pool: store.NewPool([]storage.Backend{memstore.Backend{Root: "s3a://lake/", Bucket: bucket}}, store.Options{})}
	spark, err := sparkconf.Resolve(sparkconf.Input{Cores: 8})
	if err != nil {
		t.Fatal(err)
	}
	got, err := Plan(t.Context(), src, []string{"s3a://lake/" + key}, Options{Audit: audit.Options{Spark: spark, Footers: footers.None}, BudgetBytes: budget})
	if err != nil {
		t.Fatal(err)
	}
	return got
}

// outline spells a plan as its directories in order, then what it leaves alone.
func outline(plan *report.Compaction) (lines []string) {
	for _, table := range plan.Tables {
		for _, dir := range table.Directories {
			lines = append(lines, fmt.Sprintf("%s/%s %d>%d", table.Location[len("s3a://lake/"):], dir.Path, dir.FilesBefore, dir.FilesAfter))
		}
	}
	for _, left := range plan.LeftAlone {
		lines = append(lines, fmt.Sprintf("%s %s %d", left.Location[len("s3a://lake/"):], left.Reason, left.Directories))
	}
	return lines
}

func TestWhatIsPlannedAndWhatIsLeft(t *testing.T) {
	ranked := func() *lake {
		return new(lake).files("a/p=1/%d.parquet", 40, 8*mib, day).files("a/p=2/%d.parquet", 30, 2*mib, day).files("b/%d.parquet", 25, mib, day)
	}
	for name, c := range map[string]struct {
		lake   *lake
		budget int64
		want   []string
	}{
		"cheapest gain first": {ranked(), 0, []string{"b/ 25>1", "a/p=2 30>1", "a/p=1 40>3"}},
		"a budget":            {ranked(), 85 * mib, []string{"b/ 25>1", "a/p=2 30>1", "a over-budget 1"}},
		"a busy directory": {
			new(lake).files("t/p=1/%d.parquet", 30, mib, day).files("t/p=2/%d.parquet", 30, mib, time.Hour), 0,
			[]string{"t/p=1 30>1", "t recently-written 1"},
		},
		"large files stay": {new(lake).files("t/s%d.parquet", 30, mib, day).files("t/l%d.parquet", 5, 96*mib, day), 0, []string{"t/ 35>6"}},
		"a handful":        {new(lake).files("t/%d.parquet", 5, 100, day), 0, nil},
		"one file each":    {new(lake).files("t/p=%d/a.parquet", 500, 100, day), 0, nil},
		"mixed formats":    {new(lake).files("t/%d.parquet", 30, mib, day).files("t/%d.csv", 30, mib, day), 0, []string{"t unsafe 1"}},
		// Only two files of 50 MiB fit in one of OPTIMIZE's bins, where a plain job would make 20 files.
		"Delta packs whole files": {new(lake).files("t/p=1/%d.parquet", 50, 50*mib, day).delta(), 0, []string{"t/p=1 50>25"}},
	} {
		if got := outline(c.lake.plan(t, "", c.budget)); !reflect.DeepEqual(got, c.want) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestCountsBeforeAndAfter(t *testing.T) {
	got := new(lake).files("t/%d.parquet", 41_300, 7_777, day).plan(t, "t", 0).Tables[0]
	// Three files of 102 MiB on eight cores are cut at 39.8 MiB: six full splits, and three tails too long to pair.
	if got.Before != (report.Shape{Files: 41_300, Partitions: 1291}) || got.After != (report.Shape{Files: 3, Partitions: 9}) {
		t.Errorf("before %+v, after %+v", got.Before, got.After)
	}
	if got.RewriteBytes != 41_300*7_777 || got.RequestsSavedPerRead != 2*(41_300-3)+41 {
		t.Errorf("rewrites %d bytes and saves %d requests", got.RewriteBytes, got.RequestsSavedPerRead)
	}
}

func TestPlanFromInsideAManagedTableUsesItsOwnCommand(t *testing.T) {
	got := new(lake).files("t/p=1/%d.parquet", 30, mib, day).delta().plan(t, "t/p=1", 0)
	if len(got.Tables) != 1 || !strings.HasSuffix(got.Tables[0].Commands[0].Text, "OPTIMIZE 's3a://lake/t'\nWHERE `p` = 1;") {
		t.Errorf("got %+v", got.Tables)
	}
}
