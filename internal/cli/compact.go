package cli

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"time"

	"github.com/moby/sys/atomicwriter"
	"github.com/spf13/cobra"

	"github.com/lakescan/lakescan/internal/compact"
	"github.com/lakescan/lakescan/internal/render/text"
	"github.com/lakescan/lakescan/internal/rules"
	"github.com/lakescan/lakescan/internal/source"
	"github.com/lakescan/lakescan/report"
)

// leastTargetBytes keeps a mistyped unit from planning millions of files.
const leastTargetBytes = 1 << 10

type compactFlags struct {
	lake           lakeFlags
	output         outputFlags[*report.Compaction]
	target, budget int64
	quiet          time.Duration
	options        []string
	scripts        string
}

func (a *app) compactCommand() *cobra.Command {
	var f compactFlags
	cmd := &cobra.Command{
		Use:   "compact LOCATION...",
		Short: "Rank what to compact, and give the commands for it",
		Long: `Plan the merging of small files, by table and partition directory, best first.
It prints commands for your own Spark, and never writes to the lake.`,
		Example: `  scan compact s3://lake
  scan compact s3://lake/sales --target-size 256m --budget 500g
  scan compact s3://lake --scripts ./jobs`,
		RunE: func(cmd *cobra.Command, args []string) error {
			opts, err := a.compactOptions(cmd, &f)
			if err != nil {
				return err
			}
			result, err := withSource(cmd.Context(), a, &f.lake.source, a.locations(args),
				func(ctx context.Context, src *source.Source, locations []string) (*report.Compaction, error) {
					return compact.Plan(ctx, src, locations, opts)
				})
			if err != nil {
				return err
			}
			if f.scripts != "" {
				if err := saveScripts(f.scripts, result); err != nil {
					return fmt.Errorf("--scripts: %w", err)
				}
			}
			if err := f.output.write(a.stdout, result); err != nil {
				return err
			}
			a.logWarnings(result.Warnings)
			return incompleteError(result.Coverage)
		},
	}
	flags, defaults := cmd.Flags(), rules.Defaults()
	f.lake.add(flags)
	flags.Var((*byteSize)(&f.target), "target-size", "the file `SIZE` to aim for (default 128m)")
	flags.Var((*byteSize)(&f.budget), "budget", "rewrite at most this `SIZE`, best directories first")
	flags.DurationVar(&f.quiet, "quiet-period", defaults.QuietPeriod, "leave alone directories written within this time")
	flags.StringArrayVar(&f.options, "option", nil, "reader option for the jobs as `KEY=VALUE`, such as header=true; repeatable")
	flags.StringVar(&f.scripts, "scripts", "", "save each table's commands to files in `DIR`")
	f.output.add(flags, renderers[*report.Compaction]{"text": text.Compaction, "json": writeJSON[*report.Compaction]})
	return cmd
}

func (a *app) compactOptions(cmd *cobra.Command, f *compactFlags) (opts compact.Options, err error) {
	changed := cmd.Flags().Changed
	switch {
	case changed("target-size") && f.target < leastTargetBytes:
		return opts, usageErrorf("--target-size %d is in bytes; add a unit, as in 128m", f.target)
	case changed("budget") && f.budget == 0:
		return opts, usageErrorf("--budget must be above 0; leave it out for no limit")
	}
	opts = compact.Options{BudgetBytes: f.budget, ReaderOptions: map[string]string{}}
	if err := f.output.check(); err != nil {
		return opts, err
	}
	if err := parsePairs(opts.ReaderOptions, "--option", f.options); err != nil {
		return opts, err
	}
	opts.Audit, err = f.lake.options()
	opts.Audit.Thresholds = func(table string) rules.Thresholds {
		thresholds := a.policy.Thresholds(table)
		if changed("target-size") {
			thresholds.TargetFileSize = rules.Bytes(f.target)
		}
		if changed("quiet-period") {
			thresholds.QuietPeriod = f.quiet
		}
		return thresholds
	}
	return opts, err
}

var (
	notInFileName = regexp.MustCompile(`[^A-Za-z0-9_-]+`)
	extensions    = map[string]string{"python": ".py", "sql": ".sql", "text": ".txt"}
)

// saveScripts names each file by rank, table and step, and records where it went.
func saveScripts(dir string, plan *report.Compaction) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	for rank, table := range plan.Tables {
		name := notInFileName.ReplaceAllString(filepath.Base(table.Location), "_")
		for i := range table.Commands {
			command := &table.Commands[i]
			command.File = filepath.Join(dir, fmt.Sprintf("%03d-%.60s-%d%s", rank+1, name, i+1, extensions[command.Language]))
			if err := atomicwriter.WriteFile(command.File, []byte(command.Text+"\n"), 0o644); err != nil {
				return err
			}
		}
	}
	return nil
}
