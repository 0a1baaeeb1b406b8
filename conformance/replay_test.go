// Package conformance_test replays what real Spark answered, so that the planner is checked with no JVM.
// docs/conformance.md describes the recordings and how to renew them.
package conformance_test

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/lakescan/lakescan"
	"github.com/lakescan/lakescan/report"
	"github.com/lakescan/lakescan/storage"
)

var sparkVersions = []string{"3.3", "3.4", "3.5", "4.0", "4.1", "4.2", "4.3"}

func TestRecordedSplits(t *testing.T) { replay(t, "plans", "none", spellSplits) }

func TestRecordedRows(t *testing.T) { replay(t, "rows", "all", spellRows) }

// A speller writes one task in the notation of the recordings.
type speller func(*layout, report.Task) []string

func replay(t *testing.T, folder, footers string, spell speller) {
	t.Helper()
	recordings, err := filepath.Glob(filepath.Join("testdata", folder, "*.jsonl"))
	if err != nil || len(recordings) == 0 {
		t.Fatalf("no recordings in testdata/%s: %v", folder, err)
	}
	for _, recording := range recordings {
		for _, l := range loadLayouts(t, recording) {
			t.Run(strings.TrimSuffix(filepath.Base(recording), ".jsonl")+"/"+filepath.Base(l.Root), func(t *testing.T) {
				t.Parallel()
				for _, r := range l.reads {
					replayRead(t, l, r, footers, spell)
				}
			})
		}
	}
}

func replayRead(t *testing.T, l *layout, r read, footers string, spell speller) {
	t.Helper()
	if recorded := slices.Sorted(maps.Keys(r.answers)); !slices.Equal(recorded, sparkVersions) {
		t.Errorf("%s: recorded on %v, want %v", r.name, recorded, sparkVersions)
	}
	for _, version := range slices.Sorted(maps.Keys(r.answers)) {
		plan, err := lakescan.Plan(t.Context(), r.Paths, lakescan.Options{
			Backends:      []storage.Backend{l.backend},
			Cores:         r.Cores,
			SparkVersion:  version,
			Conf:          r.Conf,
			ReaderOptions: r.Options,
			Format:        r.Format,
			Where:         r.Where,
			Footers:       footers,
			Tasks:         true,
		})
		want := r.answers[version]
		if err != nil {
			if !strings.HasPrefix(want, "refused") {
				t.Errorf("%s on %s: %v, want %.300q", r.name, version, err, want)
			}
			continue
		}
		tasks := make([]string, len(plan.Tasks))
		for i, task := range plan.Tasks {
			tasks[i] = strings.Join(spell(l, task), " ")
		}
		if got := strings.Join(tasks, "|"); got != want || plan.Partitions != int64(len(tasks)) {
			t.Errorf("%s on %s: got %d partitions, %.300q, want %.300q", r.name, version, plan.Partitions, got, want)
		}
	}
}

func spellSplits(l *layout, task report.Task) []string {
	var words []string
	continuesRun := -1
	for _, split := range task.Splits {
		file, known := l.byPath[split.Path]
		switch {
		case !known:
			words, continuesRun = append(words, split.Path), -1
		case split.Start != 0 || split.Length != file.size:
			words, continuesRun = append(words, fmt.Sprintf("%d@%d+%d", file.number, split.Start, split.Length)), -1
		case file.number == continuesRun:
			first, _, _ := strings.Cut(words[len(words)-1], "..")
			words[len(words)-1], continuesRun = first+".."+strconv.Itoa(file.number), file.number+1
		default:
			words, continuesRun = append(words, strconv.Itoa(file.number)), file.number+1
		}
	}
	return words
}

func spellRows(l *layout, task report.Task) []string {
	rows := map[string]int64{}
	for _, split := range task.Splits {
		if split.Rows == nil {
			return []string{"unknown"}
		}
		if *split.Rows > 0 {
			rows[split.Path] += *split.Rows
		}
	}
	var words []string
	for _, path := range slices.Sorted(maps.Keys(rows)) {
		words = append(words, fmt.Sprintf("%d:%d", l.byPath[path].number, rows[path]))
	}
	return words
}
