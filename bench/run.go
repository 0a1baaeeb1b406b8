//go:build unix

package main

import (
	"bytes"
	"context"
	"fmt"
	"os/exec"
	"runtime"
	"syscall"
	"time"
)

// run is one timed listing.
type run struct {
	elapsed, cpu time.Duration
	peakBytes    int64
	requests     int
	stopped      bool // at the time limit
}

// run times a lister, and checks that it printed a line for every key.
func (s session) run(ctx context.Context, p lister, srv *server) (run, error) {
	before, err := srv.requests()
	if err != nil {
		return run{}, err
	}
	timed, cancel := context.WithTimeout(ctx, s.limit)
	defer cancel()
	words := p.command(srv.URLs[p.cloud.name])
	cmd := exec.CommandContext(timed, words[0], words[1:]...)
	var lines lineCounter
	var stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &lines, &stderr
	// Made-up keys and an empty home keep every SDK away from real credentials and metadata addresses.
	cmd.Env = []string{
		"HOME=" + s.scratch, "AWS_ACCESS_KEY_ID=bench", "AWS_SECRET_ACCESS_KEY=bench", "AWS_REGION=us-east-1", "AWS_EC2_METADATA_DISABLED=true",
	}
	began := time.Now()
	err = cmd.Run()
	r := run{elapsed: time.Since(began), stopped: timed.Err() != nil}
	switch {
	case r.stopped:
		return r, ctx.Err()
	case err != nil:
		return r, fmt.Errorf("%w: %s", err, &stderr)
	case int(lines) != srv.Keys+p.extraLines:
		return r, fmt.Errorf("printed %d lines for %d keys", lines, srv.Keys)
	}
	r.cpu = cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
	if r.peakBytes = int64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss); runtime.GOOS != "darwin" { //nolint:unconvert // 32 bits on some systems
		r.peakBytes <<= 10
	}
	after, err := srv.requests()
	r.requests = after - before
	return r, err
}

type lineCounter int

func (n *lineCounter) Write(p []byte) (int, error) {
	*n += lineCounter(bytes.Count(p, []byte{'\n'}))
	return len(p), nil
}
