package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/lakescan/lakescan/internal/plan"
	"github.com/lakescan/lakescan/internal/render/text"
	"github.com/lakescan/lakescan/internal/source"
	"github.com/lakescan/lakescan/report"
)

// readFlags describe a read, for plan and estimate.
type readFlags struct {
	plan.Request
	spark   sparkFlags
	options []string
}

func (f *readFlags) add(flags *pflag.FlagSet) {
	f.spark.add(flags)
	flags.StringVar(&f.spark.engine, "engine", "spark", "whose planner to follow: spark, datafusion or sail")
	flags.StringVar(&f.Format, "format", "", "Spark's name for the format: parquet, orc, avro, csv, json, text, binaryFile, delta, ...")
	flags.StringArrayVar(&f.options, "option", nil, "reader option as `KEY=VALUE`, such as recursiveFileLookup=true; repeatable")
	flags.StringArrayVar(&f.Then, "then", nil, "a `STEP` after the read: 'coalesce(100)', 'repartition(8)', 'repartition(col)' or shuffle; repeatable")
	flags.Var((*byteSize)(&f.ShuffleBytes), "shuffle-bytes", "the `SIZE` that a shuffle writes, if you know it, for a closer AQE estimate")
	flags.Int64Var(&f.TargetPartitions, "target-partitions", 0, "find the conf that gives `N` partitions")
}

func (f *readFlags) planner() (planner *plan.Planner, err error) {
	if f.spark.flags.Changed("target-partitions") && f.TargetPartitions == 0 {
		return nil, usageErrorf("--target-partitions must be 1 or more")
	}
	if f.Spark, err = f.spark.settings(); err != nil {
		return nil, err
	}
	f.ReaderOptions = map[string]string{}
	if err := parsePairs(f.ReaderOptions, "--option", f.options); err != nil {
		return nil, err
	}
	if planner, err = plan.New(f.Request); err != nil {
		return nil, usageErrorf("%w", err)
	}
	return planner, nil
}

func (a *app) planCommand() *cobra.Command {
	var (
		read   readFlags
		from   sourceFlags
		output outputFlags[*report.Plan]
	)
	cmd := &cobra.Command{
		Use:   "plan LOCATION...",
		Short: "Say exactly what spark.read.load(LOCATION...) does",
		Long: `Say how Spark cuts one read into partitions, step by step, what it skips, and
what to change. A LOCATION may be a glob, as in Spark.`,
		Example: `  scan plan s3://lake/sales --cores 64
  scan plan s3://lake/events --where "dt >= '2026-03-01'" --then 'coalesce(100)'
  scan plan s3://lake/sales --task 812
  scan plan ./sales --target-partitions 200`,
	}
	task := cmd.Flags().Int("task", 0, "list only the splits of partition `N`, counted from 0 as in Spark's UI")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		oneTask := cmd.Flags().Changed("task")
		read.Tasks = read.Tasks || oneTask
		if err := output.check(); err != nil {
			return err
		}
		planner, err := read.planner()
		if err != nil {
			return err
		}
		result, err := withSource(cmd.Context(), a, &from, args,
			func(ctx context.Context, src *source.Source, locations []string) (*report.Plan, error) {
				return planner.Plan(ctx, src, locations)
			})
		if errors.Is(err, plan.ErrUnreadableLog) {
			return statusError{exitIncomplete, err}
		} else if err != nil {
			return err
		}
		if oneTask {
			if *task < 0 || *task >= len(result.Tasks) {
				return usageErrorf("--task %d is not among the read's %d partitions, which count from 0", *task, len(result.Tasks))
			}
			result.Tasks = result.Tasks[*task : *task+1]
		}
		if err := output.write(a.stdout, result); err != nil {
			return err
		}
		a.logWarnings(result.Warnings)
		return incompleteError(result.Coverage)
	}
	read.add(cmd.Flags())
	from.add(cmd.Flags())
	addFootersFlag(cmd.Flags(), &read.Footers)
	cmd.Flags().StringVar(&read.Where, "where", "", "a SQL filter on partition columns")
	cmd.Flags().BoolVar(&read.Tasks, "tasks", false, "list every partition with its splits")
	output.add(cmd.Flags(), renderers[*report.Plan]{"text": text.Plan, "json": writeJSON[*report.Plan]})
	return cmd
}

func (a *app) logWarnings(warnings []string) {
	for _, warning := range warnings {
		a.logWarning(warning)
	}
}
