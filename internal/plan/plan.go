// Package plan answers what one read does: it lists the paths, selects the files and cuts them.
package plan

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/lakescan/lakescan/internal/catalog"
	"github.com/lakescan/lakescan/internal/fileindex"
	"github.com/lakescan/lakescan/internal/footers"
	"github.com/lakescan/lakescan/internal/glob"
	"github.com/lakescan/lakescan/internal/human"
	"github.com/lakescan/lakescan/internal/merge"
	"github.com/lakescan/lakescan/internal/readplan"
	"github.com/lakescan/lakescan/internal/rules"
	"github.com/lakescan/lakescan/internal/source"
	"github.com/lakescan/lakescan/report"
)

// ErrUnreadableLog means that a managed table's live files are unknown.
var ErrUnreadableLog = errors.New("cannot read the table's log")

// Plan says what a read of some locations does. When ctx ends, it plans what it has seen.
func (p *Planner) Plan(ctx context.Context, src *source.Source, locations []string) (*report.Plan, error) {
	result := &report.Plan{Schema: report.Schema, Settings: p.settings(), Kind: report.KindFiles, Where: p.req.Where}
	places, isGlob := make([]*source.Place, len(locations)), make([]bool, len(locations))
	for i, location := range locations {
		place, err := src.Place(location)
		if err != nil {
			return nil, err
		}
		places[i], isGlob[i] = place, glob.IsPattern(place.Key) && glob.IsPattern(location)
		result.Locations = append(result.Locations, place.Path(place.Key))
	}
	listed, err := listPaths(ctx, places, isGlob, p.catalogOptions())
	if err != nil {
		return nil, explain(err)
	}
	chosen, err := p.choose(ctx, src, listed, result)
	if err != nil {
		return nil, explain(err)
	}
	result.Format, result.PartitionColumns = chosen.Format, chosen.Columns
	result.Volume, result.Skipped = chosen.Volume(), chosen.Skipped

	subject := readplan.Subject{Set: &chosen.Set, Spark: p.req.Spark, Iceberg: chosen.iceberg, Options: p.reader.Used}
	warnings, err := p.cut(ctx, subject, len(listed.gaps) > 0, result)
	if err != nil {
		return nil, err
	}
	result.Coverage = src.Coverage(ctx, listed.gaps)
	result.Warnings = slices.Concat(result.Warnings, p.req.Spark.Warnings, chosen.Warnings, skipWarnings(result), warnings)
	return result, nil
}

func (p *Planner) settings() report.Settings {
	settings := p.req.Spark.Report()
	settings.Options = p.reader.Used
	return settings
}

func (p *Planner) catalogOptions() catalog.Options {
	return catalog.Options{AllNames: p.req.Tasks || p.footers == footers.All || !p.isSpark(), Refine: p.reader.Refine}
}

// cut fills in the read and all that follows from it.
func (p *Planner) cut(ctx context.Context, subject readplan.Subject, partial bool, result *report.Plan) (warnings []string, err error) {
	cut, err := subject.Cut()
	if err != nil {
		return nil, err
	}
	sample := footers.Read(ctx, subject.Set, footers.Request{Mode: p.footers, Files: footers.AutoFiles, SplitBytes: cut.MaxSplitBytes})
	if !p.isSpark() && len(sample) > 0 {
		subject.Footers = sample
		if cut, err = subject.Cut(); err != nil {
			return nil, err
		}
	}
	if partial {
		cut.Doubt("Part of the listing is missing, so the real read is larger.")
	}
	cut.AddRows(sample)
	if p.req.Tasks {
		if result.Tasks, err = cut.Tasks(); err != nil {
			return nil, err
		}
	}
	result.Read = cut.Read
	if !p.isSpark() {
		result.Settings.Conf = cut.EngineConf
	}

	var compacted *report.Compacted
	if p.isSpark() && result.Format != fileindex.BinaryFile {
		model := merge.Model{Set: subject.Set, Kind: result.Kind, Target: int64(rules.Defaults().TargetFileSize)}
		model.Payload = merge.Payload(sample, model.SmallBytes())
		if merges := model.Merges(); len(merges) > 0 {
			if compacted, err = model.Outcome(merges, subject.Count); err != nil {
				return nil, err
			}
		}
	}
	if result.Outlook, err = p.outlook(cut, result.Volume, subject.Set.Sizes, compacted); err != nil {
		return nil, err
	}
	if p.req.TargetPartitions > 0 && subject.Iceberg != nil {
		result.Target, err = icebergTarget(subject, p.req.TargetPartitions, result.Bytes)
	}
	damaged, unopened := sample.Warnings()
	return slices.Concat(damaged, unopened), err
}

// skipWarnings names what Spark would leave out without a word.
func skipWarnings(result *report.Plan) (warnings []string) {
	for _, skipped := range result.Skipped {
		why, silent := map[string]string{
			fileindex.Nested:            "in subfolders (set the option recursiveFileLookup=true to read them)",
			fileindex.OutsidePartitions: "outside the partition directories (move them into one)",
		}[skipped.Reason]
		if silent {
			warning := fmt.Sprintf("Spark silently skips %s, %s, %s", human.Plural(skipped.Files, "file"), human.Bytes(skipped.Bytes), why)
			if len(skipped.Examples) > 0 {
				warning += ", such as " + skipped.Examples[0]
			}
			warnings = append(warnings, warning+".")
		}
	}
	if result.Files == 0 {
		warnings = append(warnings, "The read has no files. Without a schema, Spark fails to infer one.")
	}
	return warnings
}
