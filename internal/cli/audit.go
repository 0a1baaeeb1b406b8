package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/lakescan/lakescan/internal/audit"
	"github.com/lakescan/lakescan/internal/render/text"
	"github.com/lakescan/lakescan/internal/source"
	"github.com/lakescan/lakescan/report"
)

func (a *app) auditCommand() *cobra.Command {
	var lake lakeFlags
	var output outputFlags[*report.Scan]
	cmd := &cobra.Command{
		Use:   "scan LOCATION...",
		Short: "Say how Spark will read a lake, what is wrong, and what to fix first",
		Long: `Find the tables under each location, and say how Spark will cut each into
partitions, what is wrong with its layout, and what to fix first.

A LOCATION is a store URI or a local path. It needs a scheme, a slash or a
leading dot: s3://lake, gs://lake/sales, ./sales. scan only reads.`,
		Example: `  scan demo
  scan s3://lake --cores 64
  scan ./warehouse --fail-on warning --output text --output html=lake.html`,
		Args: locationsNotCommands,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 && cmd.Flags().NFlag() == 0 {
				return cmd.Help()
			}
			if err := output.check(); err != nil {
				return err
			}
			opts, err := lake.options()
			if err != nil {
				return err
			}
			opts.Version = a.version
			result, err := withSource(cmd.Context(), a, &lake.source, args,
				func(ctx context.Context, src *source.Source, locations []string) (*report.Scan, error) {
					return audit.Run(ctx, src, locations, opts)
				})
			if err != nil {
				return err
			}
			if err := output.write(a.stdout, result); err != nil {
				return err
			}
			return incompleteError(result.Coverage)
		},
	}
	lake.add(cmd.Flags())
	output.add(cmd.Flags(), renderers[*report.Scan]{"text": text.Scan, "json": writeJSON[*report.Scan]})
	return cmd
}

// locationsNotCommands keeps bare first words for commands, present and future.
func locationsNotCommands(cmd *cobra.Command, args []string) error {
	if len(args) == 0 || strings.HasPrefix(args[0], ".") || strings.ContainsAny(args[0], `/\`) {
		return nil
	}
	if similar := cmd.SuggestionsFor(args[0]); len(similar) > 0 {
		return usageErrorf("%q is not a command; did you mean `scan %s`? For a folder, write ./%[1]s", args[0], similar[0])
	}
	return usageErrorf("%q is not a command; for a folder, write ./%[1]s, or see `scan --help`", args[0])
}
