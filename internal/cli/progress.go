package cli

import (
	"fmt"
	"os"
	"time"

	"golang.org/x/term"

	"github.com/lakescan/lakescan/internal/human"
	"github.com/lakescan/lakescan/internal/store"
)

const (
	// Work that ends sooner than this needs no progress line.
	progressDelay    = 400 * time.Millisecond
	progressInterval = 100 * time.Millisecond
	clearLine        = "\r\x1b[K"
)

// showProgress redraws one line on a terminal until stop is called.
func (a *app) showProgress(meter *store.Meter) (stop func()) {
	file, ok := a.stderr.(*os.File)
	if !ok || !term.IsTerminal(int(file.Fd())) || a.logFormat != "text" {
		return func() {}
	}
	done, finished := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(finished)
		began := time.Now()
		for wait := progressDelay; ; wait = progressInterval {
			select {
			case <-done:
				fmt.Fprint(file, clearLine)
				return
			case <-time.After(wait):
				fmt.Fprintf(file, "%s%s, %s · %s · %s · %.0f s", clearLine,
					human.Plural(meter.Objects.Load(), "object"), human.Bytes(meter.Bytes.Load()),
					human.Plural(meter.Lists.Load(), "list"), human.Plural(meter.Gets.Load(), "get"), time.Since(began).Seconds())
			}
		}
	}()
	return func() {
		close(done)
		<-finished
	}
}
