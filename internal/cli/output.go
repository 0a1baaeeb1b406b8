package cli

import (
	"encoding/json"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/moby/sys/atomicwriter"
	"github.com/spf13/pflag"
)

// renderers maps the formats of a command to the functions that write them.
type renderers[R any] map[string]func(io.Writer, R) error

// outputFlags hold the values of --output.
type outputFlags[R any] struct {
	formats renderers[R]
	asked   []string
}

func (f *outputFlags[R]) add(flags *pflag.FlagSet, formats renderers[R]) {
	f.formats = formats
	flags.StringArrayVarP(&f.asked, "output", "o", []string{"text"}, "`FORMAT[=FILE]`, repeatable: "+f.names())
}

func (f *outputFlags[R]) names() string {
	return strings.Join(slices.Sorted(maps.Keys(f.formats)), ", ")
}

// check refuses a bad --output before any work is done.
func (f *outputFlags[R]) check() error {
	for _, asked := range f.asked {
		if format, _, _ := strings.Cut(asked, "="); f.formats[format] == nil {
			return usageErrorf("--output %q is not a format of this command; use %s", format, f.names())
		}
	}
	return nil
}

// write renders the result in each format. Text gets stdout itself, so that it can tell a terminal.
func (f *outputFlags[R]) write(stdout io.Writer, result R) error {
	for _, asked := range f.asked {
		format, path, _ := strings.Cut(asked, "=")
		if path == "" {
			if err := f.formats[format](stdout, result); err != nil {
				return err
			}
			continue
		}
		var content strings.Builder
		if err := f.formats[format](&content, result); err != nil {
			return err
		}
		if err := atomicwriter.WriteFile(path, []byte(content.String()), 0o644); err != nil {
			return err
		}
	}
	return nil
}

func writeJSON[R any](w io.Writer, result R) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(result)
}
