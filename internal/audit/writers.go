package audit

import (
	"regexp"

	"github.com/lakescan/lakescan/internal/catalog"
	"github.com/lakescan/lakescan/internal/tables"
)

var (
	// Iceberg's Spark writer names a file by partition, task, operation and number.
	icebergName = regexp.MustCompile(`^\d{5}-\d+-[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}(-\d+)?-\d{5}\.\w+$`)
	// Spark puts a bucket's number after the job's id.
	bucketedName = regexp.MustCompile(`^part-\d+-[0-9a-f-]{36}_\d{5}\.c\d{3}`)
)

// noticedGroups is enough to meet each writer, since one writer fills many directories.
const noticedGroups = 1000

// noticeWriter looks in the names of a plain table for a writer that needs its files left as they are.
func (e *Examined) noticeWriter() {
	seen := 0
	for dir, g := range e.Set.Groups() {
		switch _, name := catalog.Split(g.Example(dir.Key)); {
		case tables.IsCloudTrail(dir.Key):
			e.Unsafe = "CloudTrail validates its logs where it delivered them, so leave them in place, and query a compacted copy instead."
		case icebergName.MatchString(name):
			e.Unsafe = "These look like the data files of an Iceberg table whose metadata is elsewhere. Scan that location, and never rewrite them directly."
		case bucketedName.MatchString(name):
			e.Unsafe = "This looks like a bucketed table, whose file names carry meaning. Rewrite it through its catalog, repartitioned by its bucket columns."
			e.Set.Inexact = append(e.Set.Inexact, "The names look bucketed. This count is for a read by path; one through the catalog can have a partition for each bucket.")
		}
		if seen++; e.Unsafe != "" || seen == noticedGroups {
			return
		}
	}
}
