package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/klauspost/compress/gzip"
	"github.com/moby/sys/atomicwriter"
	"github.com/spf13/cobra"

	"github.com/lakescan/lakescan/internal/listfile"
	"github.com/lakescan/lakescan/internal/source"
	"github.com/lakescan/lakescan/report"
	"github.com/lakescan/lakescan/storage"
)

var listingFormats = map[string]func(io.Writer, storage.Location, time.Time) *listfile.Writer{
	"jsonl": listfile.NewJSONLWriter,
	"csv":   listfile.NewCSVWriter,
}

func (a *app) lsCommand() *cobra.Command {
	var from sourceFlags
	var outputs []string
	cmd := &cobra.Command{
		Use:   "ls LOCATION",
		Short: "Stream the raw listing, to save or to pipe",
		Long: `List every object under a location, in any order, as JSON lines or CSV.

The listing ends with a mark that says whether it is complete. Give a saved one
to --listing to plan or audit without listing the store again. A FILE that ends
in .gz is compressed.`,
		Example: `  scan ls s3://lake --output jsonl=lake.jsonl.gz
  scan --listing lake.jsonl.gz
  scan ls gs://lake/sales --output csv > sales.csv`,
		Args: wantArgs(0, 1, "one location"),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := checkListingOutputs(outputs); err != nil {
				return err
			}
			coverage, err := withSource(cmd.Context(), a, &from, args,
				func(ctx context.Context, src *source.Source, locations []string) (report.Coverage, error) {
					if len(locations) > 1 {
						return report.Coverage{}, usageErrorf("`scan ls` takes one location; name it")
					}
					return a.ls(ctx, src, locations[0], outputs)
				})
			if err != nil {
				return err
			}
			for _, warning := range coverage.Warnings {
				a.logWarning(warning)
			}
			return incompleteError(coverage)
		},
	}
	from.add(cmd.Flags())
	cmd.Flags().StringArrayVarP(&outputs, "output", "o", []string{"jsonl"}, "`FORMAT[=FILE]`, repeatable: csv, jsonl")
	return cmd
}

func checkListingOutputs(outputs []string) error {
	var paths []string
	for _, output := range outputs {
		format, path, _ := strings.Cut(output, "=")
		if listingFormats[format] == nil {
			return usageErrorf("--output %q is not a format of this command; use csv, jsonl", format)
		}
		if slices.Contains(paths, path) {
			return usageErrorf("two listings cannot both go to %s; give each its own file", cmp.Or(path, "stdout"))
		}
		paths = append(paths, path)
	}
	return nil
}

func (a *app) ls(ctx context.Context, src *source.Source, location string, outputs []string) (coverage report.Coverage, err error) {
	place, err := src.Place(location)
	if err != nil {
		return coverage, err
	}
	taken := time.Now()
	if place.Saved() {
		taken = src.Saved.Describe().Taken
	}
	var out listingOutputs
	defer func() { err = cmp.Or(err, closeAll(out.files)) }()
	for _, output := range outputs {
		if err := out.open(output, a.stdout, place.Location, taken); err != nil {
			return coverage, err
		}
	}
	found, err := place.Walk(ctx, place.Key, out.add)
	if err != nil {
		return coverage, err
	}
	// A store has no folders, so there an empty prefix is an answer.
	if !found.Exists && !place.Saved() && place.Scheme() == "file" {
		return coverage, fmt.Errorf("%s does not exist", place)
	}
	coverage = src.Coverage(ctx, found.Gaps)
	if !found.Exists {
		coverage.Warnings = append(coverage.Warnings, "there is nothing under "+place.String())
	}
	return coverage, out.finish(coverage)
}

// listingOutputs streams one listing to several places.
type listingOutputs struct {
	writers []*listfile.Writer
	// A file that is closed before its first write leaves an earlier one as it was.
	compressors, files []io.Closer
}

func (o *listingOutputs) open(output string, stdout io.Writer, at storage.Location, taken time.Time) error {
	format, path, _ := strings.Cut(output, "=")
	w := stdout
	if path != "" && path != "-" {
		file, err := createListing(path)
		if err != nil {
			return usageErrorf("--output %s cannot go to %s: %w", format, path, err)
		}
		w, o.files = file, append(o.files, file)
	}
	if strings.HasSuffix(path, ".gz") {
		compressor, _ := gzip.NewWriterLevel(w, gzip.BestSpeed)
		w, o.compressors = compressor, append(o.compressors, compressor)
	}
	o.writers = append(o.writers, listingFormats[format](w, at, taken))
	return nil
}

func createListing(path string) (io.WriteCloser, error) {
	file, err := findTarget(path)
	switch {
	case err != nil:
		return nil, err
	case file.stream:
		return os.OpenFile(file.path, os.O_WRONLY, 0)
	}
	return atomicwriter.New(file.path, file.mode)
}

func (o *listingOutputs) add(objects []storage.Object) (err error) {
	for _, w := range o.writers {
		err = cmp.Or(err, w.Add(objects))
	}
	return err
}

func (o *listingOutputs) finish(coverage report.Coverage) (err error) {
	for _, w := range o.writers {
		err = cmp.Or(err, w.Finish(coverage))
	}
	return cmp.Or(err, closeAll(o.compressors))
}

func closeAll(closers []io.Closer) (err error) {
	for _, closer := range closers {
		err = cmp.Or(err, closer.Close())
	}
	return err
}
