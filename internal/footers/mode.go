// Package footers chooses which Parquet footers to read, and reads them.
package footers

import (
	"fmt"
	"strings"
)

// Mode says which footers to read.
type Mode int

// The modes.
const (
	Auto Mode = iota
	None
	All
)

// ParseMode reads a mode's name. The empty name is Auto.
func ParseMode(name string) (Mode, error) {
	mode, ok := map[string]Mode{"": Auto, "auto": Auto, "none": None, "all": All}[strings.ToLower(name)]
	if !ok {
		return 0, fmt.Errorf("footers must be none, auto or all, not %q", name)
	}
	return mode, nil
}
