package cli

import (
	"github.com/bmatcuk/doublestar/v4"
	"github.com/spf13/pflag"

	"github.com/lakescan/lakescan/internal/audit"
	"github.com/lakescan/lakescan/internal/footers"
)

// lakeFlags are shared by the commands that find tables: the audit and compact.
type lakeFlags struct {
	source                   sourceFlags
	spark                    sparkFlags
	footers                  string
	include, exclude, tables []string
}

func (f *lakeFlags) add(flags *pflag.FlagSet) {
	f.source.add(flags)
	f.spark.add(flags)
	addFootersFlag(flags, &f.footers)
	flags.StringArrayVar(&f.include, "include", nil, "report only the tables that match this `PATTERN`, such as 'sales/**'; repeatable")
	flags.StringArrayVar(&f.exclude, "exclude", nil, "leave out the tables and folders that match this `PATTERN`; repeatable")
	flags.StringArrayVar(&f.tables, "table", nil, "take each folder that matches this `PATTERN` as one table; repeatable")
}

func addFootersFlag(flags *pflag.FlagSet, value *string) {
	flags.StringVar(value, "footers", "auto", "Parquet footers to read: none, auto (a bounded sample) or all")
}

func (f *lakeFlags) options() (audit.Options, error) {
	opts := audit.Options{Include: f.include, Exclude: f.exclude, Tables: f.tables}
	for _, patterns := range [][]string{f.include, f.exclude, f.tables} {
		for _, pattern := range patterns {
			if !doublestar.ValidatePattern(pattern) {
				return opts, usageErrorf("pattern %q has an unclosed bracket or brace; escape it with a backslash", pattern)
			}
		}
	}
	var err error
	if opts.Footers, err = footers.ParseMode(f.footers); err != nil {
		return opts, usageErrorf("%w", err)
	}
	opts.Spark, err = f.spark.settings()
	return opts, err
}
