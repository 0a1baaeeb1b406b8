// Package audit finds the tables of a lake and examines each.
package audit

import (
	"context"
	"errors"

	"github.com/lakescan/lakescan/internal/footers"
	"github.com/lakescan/lakescan/internal/rules"
	"github.com/lakescan/lakescan/internal/source"
	"github.com/lakescan/lakescan/internal/sparkconf"
	"github.com/lakescan/lakescan/report"
)

// Options tune an audit.
type Options struct {
	// Version is lakescan's own, for the report.
	Version string
	Spark   *sparkconf.Settings
	Footers footers.Mode
	// Include, Exclude and Tables hold patterns for rules.Match.
	Include, Exclude, Tables []string
	// Thresholds returns those of the table at a full location. Nil means the defaults.
	Thresholds func(table string) rules.Thresholds
}

// Run audits every table under the locations. When ctx ends, it returns what it has, marked incomplete.
func Run(ctx context.Context, src *source.Source, locations []string, opts Options) (*report.Scan, error) {
	return nil, errors.ErrUnsupported
}
