package compact

import (
	"github.com/lakescan/lakescan/internal/audit"
	"github.com/lakescan/lakescan/internal/rules"
)

// obstacles are the findings under which a rewrite would fail or lose data.
var obstacles = map[string]bool{rules.UnreadableLayout: true, rules.MixedFormats: true, rules.CorruptFiles: true, rules.MissingFiles: true}

// obstacle says why a table must not be compacted as it stands, or returns "".
func obstacle(e *audit.Examined) string {
	for _, f := range e.Table.Findings {
		if obstacles[f.Code] {
			return "Fix " + f.Code + " first. " + f.Message
		}
	}
	switch {
	case e.Unsafe != "":
		return e.Unsafe
	case e.Table.Format == "":
		return "The format of the files is unknown."
	case e.Table.Read == nil:
		return "Its read cannot be planned; `scan` on the table says why."
	}
	return ""
}
