// Package text renders results for a terminal.
package text

import (
	"errors"
	"io"

	"github.com/lakescan/lakescan/report"
)

// Scan writes an audit.
func Scan(w io.Writer, scan *report.Scan) error { return errors.ErrUnsupported }
