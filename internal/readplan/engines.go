package readplan

import (
	"slices"

	"github.com/lakescan/lakescan/estimate"
	"github.com/lakescan/lakescan/internal/engines"
)

func (s Subject) byEngine() (*Cut, error) {
	files := slices.Collect(s.Set.Named)
	listed := make([]engines.File, len(files))
	for i, file := range files {
		listed[i] = engines.File{Path: file.Path(), Size: file.Size}
	}
	planned, err := engines.Plan(s.Spark.Engine, listed, engines.Options{Cores: s.Spark.Cores, Format: s.Set.Format, Conf: s.Spark.Conf})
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
