package engines

import "strings"

var sail = engine{
	configure: configureSail,
	sees:      sailSees,
	formats:   []string{"parquet", "csv", "json", "avro", "text", "binaryFile"},
	caveat:    "These are Sail 0.7's planned groups for a plain scan. Settings under spark.sql.files have no effect on them.",
}

func configureSail(s *settings, opts Options) planner {
	p := planner{
		target:   s.parallelism("execution.default_parallelism", opts.Cores),
		recut:    !opts.Whole && opts.Format != "avro" && opts.Format != "binaryFile",
		minBytes: defaultMinBytes,
	}
	if s.enabled("execution.collect_statistics") {
		p.considerRows(opts, s.number("execution.batch_size", defaultBatchRows))
	}
	return p
}

// sailSees hides the names that Spark hides, whatever their extension and depth.
func sailSees(relativePath, _ string) bool {
	for name := range strings.SplitSeq(relativePath, "/") {
		if strings.HasPrefix(name, ".") || strings.HasSuffix(name, "._COPYING_") ||
			strings.HasPrefix(name, "_") && !strings.Contains(name, "=") {
			return false
		}
	}
	return true
}
