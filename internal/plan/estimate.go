package plan

import (
	"cmp"
	"slices"

	"github.com/lakescan/lakescan/estimate"
	"github.com/lakescan/lakescan/internal/engines"
	"github.com/lakescan/lakescan/internal/filename"
	"github.com/lakescan/lakescan/internal/merge"
	"github.com/lakescan/lakescan/internal/readplan"
	"github.com/lakescan/lakescan/internal/rules"
	"github.com/lakescan/lakescan/report"
)

// Estimate plans a read of equal files that do not exist yet. Their suffix, such as "gz", may be empty.
func (p *Planner) Estimate(count, size int64, suffix string) (*report.Estimate, error) {
	spark, format := p.req.Spark, cmp.Or(p.format, "parquet")
	whole := p.reader.WholeFiles(format)(filename.Classify("file."+suffix, size))
	files := slices.Values([]estimate.Files{{Count: count, Size: size, Whole: whole}})
	cut, err := readplan.BySpark(files, spark)
	if err != nil {
		return nil, err
	}
	result := &report.Estimate{Schema: report.Schema, Settings: p.settings(), Volume: report.Volume{Files: count, Bytes: count * size}, Warnings: spark.Warnings}
	if !p.isSpark() {
		like := engines.File{Path: "file." + suffix, Size: size}
		if cut, err = readplan.EqualByEngine(count, like, format, p.reader.WholeFiles(format), spark); err != nil {
			return nil, err
		}
		result.Settings.Conf = cut.EngineConf
	}
	result.Read = cut.Read
	compacted, err := merge.Equal(estimate.Files{Count: count, Size: size, Whole: whole}, int64(rules.Defaults().TargetFileSize), spark.Packing)
	if err != nil {
		return nil, err
	}
	result.Outlook, err = p.outlook(cut, result.Volume, files, compacted)
	return result, err
}
