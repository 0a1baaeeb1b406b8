package cli

import (
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/lakescan/lakescan/internal/render/text"
	"github.com/lakescan/lakescan/report"
)

// codecSuffixes maps Spark's names for compression to the suffixes that it writes.
var codecSuffixes = map[string]string{
	"none": "", "gzip": "gz", "bzip2": "bz2", "zstd": "zst", "snappy": "snappy", "lz4": "lz4", "deflate": "deflate",
}

func (a *app) estimateCommand() *cobra.Command {
	var (
		read               readFlags
		output             outputFlags[*report.Estimate]
		files, compression string
		size               int64
	)
	cmd := &cobra.Command{
		Use:   "estimate --files N --size BYTES",
		Short: "Plan a read of files that do not exist yet",
		Example: `  scan estimate --files 41300 --size 7777 --cores 8
  scan estimate --files 12 --size 2g --format csv --compression gzip`,
		Args: wantArgs(0, 0, "no location, only --files and --size"),
		RunE: func(cmd *cobra.Command, _ []string) error {
			count, err := strconv.ParseInt(strings.NewReplacer(",", "", "_", "").Replace(files), 10, 64)
			if err != nil || count < 0 || !cmd.Flags().Changed("size") {
				return usageErrorf("give the number of files and the size of each, such as --files 41300 --size 7777")
			}
			suffix, known := codecSuffixes[strings.ToLower(compression)]
			if !known {
				return usageErrorf("--compression must be none, gzip, bzip2, zstd, snappy, lz4 or deflate")
			}
			if slices.Contains([]string{"iceberg", "hudi"}, strings.ToLower(read.Format)) {
				return usageErrorf("a read of %s depends on the table's metadata; use `scan plan` on the table", read.Format)
			}
			if err := output.check(); err != nil {
				return err
			}
			planner, err := read.planner()
			if err != nil {
				return err
			}
			result, err := planner.Estimate(count, size, suffix)
			if err != nil {
				return usageErrorf("%w", err)
			}
			defer a.logWarnings(result.Warnings)
			return output.write(a.stdout, result)
		},
	}
	cmd.Flags().StringVar(&files, "files", "", "the number `N` of files")
	cmd.Flags().Var((*byteSize)(&size), "size", "the `SIZE` of each file: 7777, 128m, 1.5GiB")
	cmd.Flags().StringVar(&compression, "compression", "none", "the codec of CSV, JSON or text files: gzip, bzip2, zstd, ...")
	read.add(cmd.Flags())
	output.add(cmd.Flags(), renderers[*report.Estimate]{"text": text.Estimate, "json": writeJSON[*report.Estimate]})
	return cmd
}
