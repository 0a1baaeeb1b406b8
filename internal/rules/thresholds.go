package rules

import "time"

// Bytes is a size that a policy may write with a unit.
type Bytes int64

// Share is a fraction above 0 and up to 1.
type Share float64

// Thresholds decide when a finding is raised. The tags are the policy file's keys, and
// docs/findings.md gives the source of each default.
type Thresholds struct {
	// TargetFileSize is what compaction aims for.
	TargetFileSize Bytes `yaml:"target_file_size"`
	// QuietPeriod is how long a directory counts as still being written.
	QuietPeriod time.Duration `yaml:"quiet_period"`

	// Merging must remove SmallFilesMin files, and SmallFilesShare of all.
	SmallFilesMin      int64 `yaml:"small_files_min"`
	SmallFilesShare    Share `yaml:"small_files_share"`
	SmallFilesCritical int64 `yaml:"small_files_critical"`

	TinyDirectorySize       Bytes `yaml:"tiny_directory_size"`
	TinyDirectoriesMin      int64 `yaml:"tiny_directories_min"`
	TinyDirectoriesCritical int64 `yaml:"tiny_directories_critical"`

	SkewShare Share `yaml:"skew_share"`
	// UnsplittableFactor is in multiples of maxPartitionBytes.
	UnsplittableFactor float64 `yaml:"unsplittable_factor"`
	LeftoversSize      Bytes   `yaml:"leftovers_size"`
	TaskSkewFactor     float64 `yaml:"task_skew_factor"`
	EmptyTasksShare    Share   `yaml:"empty_tasks_share"`
	TinyRowGroupSize   Bytes   `yaml:"tiny_row_group_size"`
	DeadFilesShare     Share   `yaml:"dead_files_share"`
	// LogFilesMax caps the commits since a checkpoint, or the manifests of a snapshot.
	LogFilesMax int64 `yaml:"log_files_max"`
}

// Defaults returns the thresholds that hold without a policy.
func Defaults() Thresholds {
	return Thresholds{
		TargetFileSize:          128 << 20,
		QuietPeriod:             6 * time.Hour,
		SmallFilesMin:           20,
		SmallFilesShare:         0.5,
		SmallFilesCritical:      1000,
		TinyDirectorySize:       8 << 20,
		TinyDirectoriesMin:      100,
		TinyDirectoriesCritical: 10000,
		SkewShare:               0.5,
		UnsplittableFactor:      4,
		LeftoversSize:           1 << 30,
		TaskSkewFactor:          5,
		EmptyTasksShare:         0.25,
		TinyRowGroupSize:        1 << 20,
		DeadFilesShare:          0.5,
		LogFilesMax:             100,
	}
}
