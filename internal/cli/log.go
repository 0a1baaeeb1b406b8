package cli

import (
	"fmt"

	"github.com/spf13/pflag"

	"github.com/lakescan/lakescan/internal/human"
)

func (a *app) addLogFlags(flags *pflag.FlagSet) {
	flags.StringVar(&a.logFormat, "log-format", "text", "format of messages on stderr: text or json")
}

func (a *app) logError(err error) {
	fmt.Fprintln(a.stderr, "scan:", human.Printable(err.Error()))
}

func (a *app) logWarning(message string) {
	fmt.Fprintln(a.stderr, "warning:", human.Printable(message))
}
