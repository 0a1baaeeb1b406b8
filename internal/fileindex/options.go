package fileindex

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
	_ "time/tzdata" // Spark's time zones, also on hosts and images that have none

	"github.com/lakescan/lakescan/internal/filename"
	"github.com/lakescan/lakescan/internal/glob"
	"github.com/lakescan/lakescan/internal/sparkconf"
	"github.com/lakescan/lakescan/storage"
)

// Reader holds the reader options that bear on a plan.
type Reader struct {
	Spark *sparkconf.Settings
	// Used has those options by Spark's spelling. Others may hold secrets, and are never shown.
	Used map[string]string

	Recursive bool
	// BasePath is the option as given. Select wants it in Spark's spelling.
	BasePath string

	ignoreInvalidPaths   bool
	multiLine, wholeText bool
	nameFilter           *glob.Pattern
	after, before        time.Time
}

var knownOptions = []string{
	"recursiveFileLookup", "basePath", "pathGlobFilter", "modifiedAfter", "modifiedBefore", "timeZone",
	"multiLine", "wholetext", "ignoreInvalidPartitionPaths", "split-size", "lookback", "file-open-cost",
}

// NewReader checks reader options, whose keys Spark matches in any case.
func NewReader(spark *sparkconf.Settings, options map[string]string) (*Reader, error) {
	r := &Reader{Spark: spark, Used: map[string]string{}, ignoreInvalidPaths: spark.IgnoreInvalidPaths}
	for key, value := range options {
		if i := slices.IndexFunc(knownOptions, func(known string) bool { return strings.EqualFold(known, key) }); i >= 0 {
			r.Used[knownOptions[i]] = value
		}
	}
	r.BasePath = r.Used["basePath"]
	for key, value := range r.Used {
		if err := r.set(key, value); err != nil {
			return nil, fmt.Errorf("option %s: %w", key, err)
		}
	}
	r.ignoreInvalidPaths = r.ignoreInvalidPaths && spark.Version >= sparkconf.V40
	return r, nil
}

func (r *Reader) set(key, value string) (err error) {
	switch key {
	case "recursiveFileLookup":
		r.Recursive, err = sparkconf.ParseBool(value)
	case "multiLine":
		r.multiLine, err = sparkconf.ParseBool(value)
	case "wholetext":
		r.wholeText, err = sparkconf.ParseBool(value)
	case "ignoreInvalidPartitionPaths":
		r.ignoreInvalidPaths, err = sparkconf.ParseBool(value)
	case "pathGlobFilter":
		r.nameFilter, err = glob.Compile(value)
	case "modifiedAfter":
		r.after, err = r.parseTime(value)
	case "modifiedBefore":
		r.before, err = r.parseTime(value)
	}
	return err
}

// parseTime takes UTC where Spark would take its host's zone, and records that.
func (r *Reader) parseTime(text string) (time.Time, error) {
	name := cmp.Or(r.Used["timeZone"], r.Spark.TimeZone, "UTC")
	r.Used["timeZone"] = name
	zone, err := time.LoadLocation(name)
	if offset, offsetErr := time.Parse("Z07:00", strings.TrimPrefix(strings.TrimPrefix(name, "GMT"), "UTC")); offsetErr == nil {
		zone, err = offset.Location(), nil
	}
	if err != nil {
		return time.Time{}, fmt.Errorf("%q is not a time zone; write one such as UTC, Europe/Paris or +02:00", name)
	}
	for _, layout := range []string{"2006-01-02T15:04:05", time.DateTime, time.RFC3339, time.DateOnly} {
		if at, err := time.ParseInLocation(layout, strings.TrimSpace(text), zone); err == nil {
			return at, nil
		}
	}
	return time.Time{}, fmt.Errorf("%q is not a time; write it as 2026-03-01T12:00:00", text)
}

// Refine marks the files that the options filter out, while they are listed.
func (r *Reader) Refine(name string, object *storage.Object, class filename.Class) filename.Class {
	class.Filtered = r.nameFilter != nil && !r.nameFilter.Match(name) ||
		!r.after.IsZero() && !object.Modified.After(r.after) ||
		!r.before.IsZero() && !object.Modified.Before(r.before)
	return class
}
