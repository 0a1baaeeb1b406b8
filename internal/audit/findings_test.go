package audit_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/lakescan/lakescan/internal/audit"
	"github.com/lakescan/lakescan/internal/demo"
	"github.com/lakescan/lakescan/internal/footers"
	"github.com/lakescan/lakescan/internal/rules"
	"github.com/lakescan/lakescan/report"
)

type (
	oneColumn  struct{ A int64 }
	twoColumns struct{ A, B int64 }
)

func alarms(table report.Table) (codes []string) {
	for _, f := range table.Findings {
		if f.Alarms() {
			codes = append(codes, f.Code)
		}
	}
	slices.Sort(codes)
	return codes
}

// The expected codes are model-labelled, from the definitions in docs/findings.md.
func TestFindings(t *testing.T) {
	oneCommitEach := make([][]string, 120)
	for i := range oneCommitEach {
		oneCommitEach[i] = actions("add", fmt.Sprint(i, ".parquet"), 1, 120*mib)
	}
	for name, c := range map[string]struct {
		lake *lake
		read bool
		want string
	}{
		"many small files":         {lake: newLake().files("t/@.parquet", 500, 8*kib), want: "small-files"},
		"a fresh table of them":    {lake: newLake().fresh("t/@.parquet", 500, 8*kib), want: "small-files"},
		"a handful":                {lake: newLake().files("t/@.parquet", 12, kib)},
		"few among large ones":     {lake: newLake().files("t/s@.parquet", 30, kib).files("t/l@.parquet", 100, 120*mib)},
		"today's directory":        {lake: newLake().files("t/d=@/a.parquet", 9, 120*mib).fresh("t/d=9/@.parquet", 200, mib)},
		"one file a directory":     {lake: newLake().files("t/d=@/a.parquet", 365, 30*mib)},
		"a directory for each id":  {lake: newLake().files("t/id=@/a.parquet", 400, 5*kib), want: "over-partitioned"},
		"one hot directory":        {lake: newLake().files("t/s=@/a.parquet", 20, 120*mib).files("t/s=hot/@.parquet", 100, 120*mib), want: "skew"},
		"a hot but tiny directory": {lake: newLake().files("t/s=@/a.parquet", 20, kib).files("t/s=hot/a.parquet", 1, 50*mib)},
		"a huge gzip file":         {lake: newLake().files("t/a.csv.gz", 1, 3*gib), want: "unsplittable"},
		"a huge bzip2 file":        {lake: newLake().files("t/a.csv.bz2", 1, 3*gib)},
		"an aborted write":         {lake: newLake().files("t/@.parquet", 4, 120*mib).files("t/_temporary/0/@.parquet", 20, 120*mib), want: "leftovers"},
		"a running write":          {lake: newLake().fresh("t/.spark-staging-1/@.parquet", 20, 120*mib)},
		"files beside partitions":  {lake: newLake().files("t/d=@/a.parquet", 4, 120*mib).files("t/a.parquet", 1, mib), want: "unread-files"},
		"files in a subfolder":     {lake: newLake().files("t/@.parquet", 4, 120*mib).files("t/late/a.parquet", 1, mib), want: "unread-files"},
		"two partition schemes":    {lake: newLake().files("t/d=@/a.parquet", 4, 120*mib).files("t/d=9/h=1/a.parquet", 1, mib), want: "unreadable-layout"},
		"a backup among them":      {lake: newLake().files("t/d=@/a.parquet", 4, 120*mib).files("t/backup/a.parquet", 1, mib), want: "unreadable-layout"},
		"CSV among Parquet":        {lake: newLake().files("t/@.parquet", 4, 120*mib).files("t/a.CSV", 1, mib), want: "mixed-formats"},

		"a zeroed file": {read: true, want: "corrupt-files", lake: newLake().holding("t/@.parquet", 3, demo.TinyParquet()).files("t/bad.parquet", 1, kib)},
		"two schemas": {read: true, want: "schema-drift", lake: newLake().
			holding("t/a@.parquet", 3, parquetOf(t, 1, oneColumn{1})).holding("t/b.parquet", 1, parquetOf(t, 1, twoColumns{1, 2}))},
		"a row group for each row": {read: true, want: "tiny-row-groups", lake: newLake().holding("t/@.parquet", 4, parquetOf(t, 300, oneColumn{1}))},

		"never vacuumed": {want: "dead-files", lake: newLake().files("t/@.parquet", 30, 120*mib).
			delta("t", actions("add", "@.parquet", 30, 120*mib), actions("remove", "@.parquet", 25, 120*mib))},
		"deleted behind the log": {want: "missing-files", lake: newLake().files("t/@.parquet", 2, 120*mib).delta("t", actions("add", "@.parquet", 5, 120*mib))},
		"never checkpointed":     {want: "log-upkeep", lake: newLake().files("t/@.parquet", 120, 120*mib).delta("t", oneCommitEach...)},
	} {
		t.Run(name, func(t *testing.T) {
			opts := noFooters
			if c.read {
				opts.Footers = footers.Auto
			}
			scan := c.lake.scan(t, opts, "")
			if len(scan.Tables) != 1 {
				t.Fatalf("got tables %v", liveFiles(scan))
			}
			if got := strings.Join(alarms(scan.Tables[0]), " "); got != c.want {
				t.Errorf("got alarms %q, want %q: %+v", got, c.want, scan.Tables[0].Findings)
			}
			for _, f := range scan.Tables[0].Findings {
				if f.Message == "" || f.Fix == "" || len(f.Evidence) == 0 {
					t.Errorf("%s lacks a message, a fix or evidence: %+v", f.Code, f)
				}
			}
		})
	}
}

func TestSuggestsACoarserLayout(t *testing.T) {
	l := newLake()
	for day := 1; day <= 9; day++ {
		l.files(fmt.Sprintf("hourly/dt=2026-03-0%d/hour=@/a.parquet", day), 24, 5*mib)
	}
	for _, table := range l.files("users/id=@/a.parquet", 300, kib).scan(t, noFooters, "").Tables {
		want := map[string]string{root + "hourly": "Partition by dt only: 9 directories of about 120 MiB", root + "users": "Drop the partitioning"}[table.Location]
		if fix := table.Findings[0].Fix; !strings.HasPrefix(fix, want) {
			t.Errorf("%s: got %q, want %q", table.Location, fix, want)
		}
	}
}

func TestNeverAdvisesRewritingWhatMustStay(t *testing.T) {
	l := newLake().files("AWSLogs/123456789012/CloudTrail/us-east-1/2026/03/01/@.json.gz", 99, kib).
		files("bucketed/part-@-0d5c1e52-7a3b-4d19-9c41-0b6e8d2f7a10_00003.c000.snappy.parquet", 99, kib).
		files("data/00000-@-0d5c1e52-7a3b-4d19-9c41-0b6e8d2f7a10-0-00001.parquet", 99, kib)
	for _, table := range l.scan(t, noFooters, "").Tables {
		if f := table.Findings[0]; f.Code != rules.SmallFiles || f.Command != "" || strings.Contains(f.Fix, "files of about") {
			t.Errorf("%s: %+v", table.Location, f)
		}
	}
}

func TestRanksBySeverityThenWaste(t *testing.T) {
	l := newLake().files("a_fine/@.parquet", 2, mib).files("b_some/@.parquet", 100, kib).files("c_more/@.parquet", 900, kib).files("d_most/@.parquet", 1500, kib)
	var got []string
	for _, table := range l.scan(t, noFooters, "").Tables {
		got = append(got, strings.TrimPrefix(table.Location, root)+":"+string(table.Severity()))
	}
	if want := []string{"d_most:critical", "c_more:warning", "b_some:warning", "a_fine:"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestThresholdsApplyByTable(t *testing.T) {
	opts := audit.Options{Footers: footers.None, Thresholds: func(table string) rules.Thresholds {
		thresholds := rules.Defaults()
		if rules.Match("landing", table) {
			thresholds.SmallFilesMin = 1000
		}
		return thresholds
	}}
	tables := newLake().files("landing/@.csv", 100, kib).files("gold/@.csv", 100, kib).scan(t, opts, "").Tables
	if len(alarms(tables[0])) != 1 || tables[0].Location != root+"gold" || len(alarms(tables[1])) != 0 {
		t.Errorf("got %+v", tables)
	}
}

func TestEveryCodeIsDocumented(t *testing.T) {
	page, err := os.ReadFile("../../docs/findings.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, code := range rules.Codes {
		if !strings.Contains(string(page), "### `"+code+"`") {
			t.Errorf("docs/findings.md has no entry for %s", code)
		}
	}
}
