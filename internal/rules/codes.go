// Package rules names the findings, their thresholds and the order of tables in a report.
package rules

// The finding codes. They never change.
const (
	SmallFiles       = "small-files"
	OverPartitioned  = "over-partitioned"
	Skew             = "skew"
	Unsplittable     = "unsplittable"
	Leftovers        = "leftovers"
	UnreadFiles      = "unread-files"
	UnreadableLayout = "unreadable-layout"
	MixedFormats     = "mixed-formats"
	TaskSkew         = "task-skew"
	EmptyTasks       = "empty-tasks"
	TinyRowGroups    = "tiny-row-groups"
	CorruptFiles     = "corrupt-files"
	SchemaDrift      = "schema-drift"
	DeadFiles        = "dead-files"
	MissingFiles     = "missing-files"
	LogUpkeep        = "log-upkeep"
	Unsupported      = "unsupported-feature"
)

// Codes lists every finding code.
var Codes = []string{
	SmallFiles, OverPartitioned, Skew, Unsplittable, Leftovers, UnreadFiles, UnreadableLayout, MixedFormats,
	TaskSkew, EmptyTasks, TinyRowGroups, CorruptFiles, SchemaDrift, DeadFiles, MissingFiles, LogUpkeep, Unsupported,
}
