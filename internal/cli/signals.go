package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"
)

var errTerminated = errors.New("stopped by SIGTERM")

// watchSignals ends the context on SIGTERM, so that the run reports what it has. Ctrl-C ends the
// process at once, which is safe because every file is replaced atomically.
func watchSignals(parent context.Context) (ctx context.Context, stop func()) {
	ctx, cancel := context.WithCancelCause(parent)
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	go func() {
		for received := range signals {
			if received == os.Interrupt {
				os.Exit(exitInterrupted)
			}
			cancel(errTerminated)
		}
	}()
	return ctx, func() {
		signal.Stop(signals)
		close(signals)
		cancel(nil)
	}
}

// withTimeout applies --timeout.
func (a *app) withTimeout(ctx context.Context) (context.Context, context.CancelFunc) {
	if a.timeout <= 0 {
		return context.WithCancel(ctx)
	}
	return context.WithTimeoutCause(ctx, a.timeout, fmt.Errorf("stopped by --timeout %s", a.timeout))
}
