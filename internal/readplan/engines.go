package readplan

import (
	"slices"

	"github.com/lakescan/lakescan/estimate"
	"github.com/lakescan/lakescan/internal/catalog"
	"github.com/lakescan/lakescan/internal/engines"
	"github.com/lakescan/lakescan/internal/filename"
	"github.com/lakescan/lakescan/internal/sparkconf"
	"github.com/lakescan/lakescan/parquetmeta"
	"github.com/lakescan/lakescan/report"
)

func (s Subject) byEngine() (*Cut, error) {
	files := slices.Collect(s.Set.Named)
	read := map[*catalog.File]*parquetmeta.Footer{}
	for _, result := range s.Footers {
		read[result.File.File] = result.Footer
	}
	listed := make([]engines.File, len(files))
	for i, file := range files {
		listed[i] = engines.File{Path: file.Path(), Size: file.Size, Footer: read[file.File]}
	}
	planned, err := engines.Plan(s.Spark.Engine, listed, engineOptions(s.Spark, s.Set.Format, s.Set.Whole))
	if err != nil {
		return nil, err
	}
	tasks := make([][]estimate.Split, len(planned.Groups))
	for i, group := range planned.Groups {
		for _, split := range group {
			tasks[i] = append(tasks[i], estimate.Split(split))
		}
	}
	c := fromTasks(s.Spark.Engine, files, tasks)
	c.Accuracy, c.Caveats, c.EngineConf = planned.Accuracy, planned.Caveats, planned.Conf
	return c, nil
}

// EqualByEngine plans files that do not exist yet, for an engine other than Spark.
func EqualByEngine(count int64, like engines.File, format string, whole func(filename.Class) bool, settings *sparkconf.Settings) (*Cut, error) {
	planned, err := engines.Equal(settings.Engine, count, like, engineOptions(settings, format, whole))
	return &Cut{EngineConf: planned.Conf, Read: report.Read{
		Planner: settings.Engine, Partitions: planned.Partitions, Accuracy: planned.Accuracy, Caveats: planned.Caveats,
	}}, err
}

func engineOptions(settings *sparkconf.Settings, format string, whole func(filename.Class) bool) engines.Options {
	return engines.Options{Cores: settings.Cores, Format: format, Conf: settings.Conf, Whole: whole(filename.Class{})}
}
