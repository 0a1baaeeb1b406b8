package rewrite

import (
	"fmt"
	"strings"
	"testing"
	"unicode"

	"github.com/lakescan/lakescan/report"
)

func commands(t *testing.T, job Job) []report.Command {
	t.Helper()
	got, err := Commands(job)
	if err != nil || len(got) == 0 {
		t.Fatalf("got %v, %v", got, err)
	}
	return got
}

func partitioned(kind report.Kind, directories int) Job {
	job := Job{
		Kind: kind, Location: "s3a://lake/sales", Format: "parquet", TargetFileBytes: 1000,
		Columns: []report.Column{{Name: "n", Type: "int"}, {Name: "day", Type: "date"}, {Name: "a`b", Type: "string"}},
	}
	for n := range directories {
		values := []*string{new(fmt.Sprint(n)), new("2024-01-31"), nil}
		job.Directories = append(job.Directories, Directory{fmt.Sprintf("n=%d", n), values, 1})
	}
	return job
}

func TestDelta(t *testing.T) {
	job := partitioned(report.KindDelta, 2)
	job.Directories[1].Values[2] = new("it's")
	want := strings.ReplaceAll(`SET spark.databricks.delta.optimize.maxFileSize = 1000;
SET spark.databricks.delta.optimize.minFileSize = 750;
OPTIMIZE 's3a://lake/sales'
WHERE ~n~ = 0 AND ~day~ = CAST('2024-01-31' AS DATE) AND ~a~~b~ IS NULL
   OR ~n~ = 1 AND ~day~ = CAST('2024-01-31' AS DATE) AND ~a~~b~ = 'it\'s';`, "~", "`")
	if got := commands(t, job)[0]; got.Text != want || got.Language != "sql" {
		t.Errorf("got %s:\n%s", got.Language, got.Text)
	}
}

func TestManyDirectoriesNeedNoFilterOrSeveralStatements(t *testing.T) {
	job := partitioned(report.KindDelta, 2*directoriesPerStatement+1)
	if text := commands(t, job)[0].Text; strings.Count(text, "WHERE") != 3 || strings.Count(text, "IS NULL") != len(job.Directories) {
		t.Errorf("got %.300s", text)
	}
	job.Whole = true
	if text := commands(t, job)[0].Text; !strings.HasSuffix(text, "\nOPTIMIZE 's3a://lake/sales';") {
		t.Errorf("got %.300s", text)
	}
}

func TestIcebergNamesWhatItCanOfHiddenPartitions(t *testing.T) {
	job := Job{Kind: report.KindIceberg, Location: "/t", TargetFileBytes: 1000, Columns: []report.Column{{Name: "r", Type: "string"}}}
	for _, path := range []string{"r=a/at_day=2024-01-01", "r=a/at_day=2024-01-02"} {
		job.Directories = append(job.Directories, Directory{path, []*string{new(`"a'`)}, 1})
	}
	text := commands(t, job)[0].Text
	if !strings.Contains(text, "where => \"`r`"+` = '\"a\\''",`) || !strings.Contains(text, "Hidden partitions") {
		t.Errorf("got %s", text)
	}
}

func TestManagedTablesGetNoRawRewrite(t *testing.T) {
	for _, kind := range []report.Kind{report.KindDelta, report.KindIceberg, report.KindHudi, report.KindStream} {
		for _, command := range commands(t, partitioned(kind, 3)) {
			if command.Language == "python" || strings.Contains(command.Text, ".write") {
				t.Errorf("%s: %s", kind, command.Text)
			}
		}
	}
}

func TestOddTextStaysText(t *testing.T) {
	const odd = "x'\"\\\n\x1b[0m;${env:HOME}\u202e\"\"\"{{.}}"
	for _, kind := range []report.Kind{report.KindDelta, report.KindIceberg, report.KindHudi, report.KindFiles} {
		job := Job{
			Kind: kind, Location: "/" + odd, Format: "csv", TargetFileBytes: 1000, ReadOptions: map[string]string{odd: odd},
			Columns:     []report.Column{{Name: "a", Type: "string"}, {Name: odd, Type: "int"}, {Name: "b", Type: odd}, {Name: "c", Type: "int"}},
			Directories: []Directory{{odd, []*string{new(odd), new(odd), new(odd), new(odd)}, 1}},
		}
		command := commands(t, job)[0]
		text := command.Text
		if strings.ContainsFunc(text, func(r rune) bool { return r != '\n' && !unicode.IsPrint(r) }) || strings.Contains(text, `x'"`) {
			t.Errorf("%s: raw text in %q", kind, text)
		}
		if command.Language == "sql" && (strings.Contains(text, "${") || strings.Count(text, ";") != strings.Count(text+"\n", ";\n")) {
			t.Errorf("%s: a variable or a stray semicolon in %q", kind, text)
		}
	}
}

func TestPlainJobSuitsItsFormat(t *testing.T) {
	for _, c := range []struct {
		format   string
		options  map[string]string
		language string
		has      string
	}{
		{"parquet", map[string]string{"pathGlobFilter": "*.parquet", "basePath": "/"}, "python", "OPTIONS = {}\nNAME_FILTER = \"*.parquet\""},
		{"ORC", nil, "python", "mergeschema"},
		{"avro", nil, "python", "avroSchema"},
		{"csv", map[string]string{"Header": "true"}, "python", `OPTIONS = {"header": "true", }`},
		{"json", nil, "python", "one JSON object on each line"},
		{"json", map[string]string{"multiLine": "TRUE"}, "text", "one document"},
		{"binaryFile", nil, "text", "one document"},
	} {
		job := partitioned(report.KindFiles, 1)
		job.Format, job.ReadOptions = c.format, c.options
		if got := commands(t, job)[0]; got.Language != c.language || !strings.Contains(got.Text, c.has) {
			t.Errorf("%s %v: got %s without %q", c.format, c.options, got.Language, c.has)
		}
	}
}

func TestNewLocationIsNeverAnotherBucket(t *testing.T) {
	for location, want := range map[string]string{"s3a://lake/t": "s3a://lake/t_compacted", "file:/t": "file:/t_compacted", "s3a://lake": "", "file:/": ""} {
		if got := sibling(location); got != want {
			t.Errorf("%s: got %q, want %q", location, got, want)
		}
	}
}

func TestIncompleteJobsAreRefused(t *testing.T) {
	short := partitioned(report.KindDelta, 1)
	short.Directories[0].Values = nil
	for _, job := range []Job{{}, short, partitioned("paimon", 1)} {
		if _, err := Commands(job); err == nil {
			t.Errorf("%+v was accepted", job)
		}
	}
}
