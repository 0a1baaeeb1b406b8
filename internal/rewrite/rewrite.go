// Package rewrite writes the commands that compact a table. It runs nothing.
package rewrite

import (
	"errors"
	"fmt"

	"github.com/lakescan/lakescan/report"
)

// Job is what to compact in one table.
type Job struct {
	Kind report.Kind
	// Location is spelled as Spark spells it, with no trailing slash.
	Location string
	Format   string
	Columns  []report.Column
	// ReadOptions are the reader options that the table needs.
	ReadOptions     map[string]string
	TargetFileBytes int64
	// Whole says that no directory that needs merging was left out.
	Whole bool
	// Directories are those to rewrite.
	Directories []Directory
}

// Directory is one partition directory.
type Directory struct {
	// Path is relative to the table's location, and empty for its root.
	Path string
	// Values has one value for each of the job's Columns; nil is null.
	Values []*string
	// FilesAfter counts the merged files and the large ones, which stay as they are.
	FilesAfter int64
}

// smallBytes is the size under which a file is merged.
func (j Job) smallBytes() int64 { return j.TargetFileBytes - j.TargetFileBytes/4 }

// Commands returns what the user should run, in order. A managed table gets only its format's own commands.
func Commands(job Job) ([]report.Command, error) {
	if job.Location == "" || job.TargetFileBytes < 1 {
		return nil, errors.New("a compaction needs a location and a target file size")
	}
	for _, directory := range job.Directories {
		if len(directory.Values) != len(job.Columns) && job.Kind != report.KindFiles {
			return nil, fmt.Errorf("directory %q has %d values for %d partition columns", directory.Path, len(directory.Values), len(job.Columns))
		}
	}
	if len(job.Directories) == 0 {
		return nil, nil
	}
	switch job.Kind {
	case report.KindFiles:
		return plainCommands(job)
	case report.KindDelta:
		return deltaCommands(job), nil
	case report.KindIceberg:
		return icebergCommands(job), nil
	case report.KindHudi:
		return hudiCommands(job), nil
	case report.KindStream:
		return []report.Command{prose(streamAdvice)}, nil
	}
	return nil, fmt.Errorf("no compaction is known for a table of kind %q", job.Kind)
}

func prose(text string) report.Command { return report.Command{Language: "text", Text: text} }
