package store

import (
	"context"
	"slices"
	"sync"
)

// The limiter judges replies a window at a time, by the share that was throttled. Stores send a
// stray 503 at any load, so halving on each one would leave almost no concurrency.
const (
	shortestWindow = 40
	cutAbove       = 0.15
	growBelow      = 0.08
)

// limiter is a first-come semaphore whose size falls under throttling and grows back after it.
type limiter struct {
	mu                    sync.Mutex
	limit, most, inFlight int
	waiting               []chan ticket

	// epoch counts the cuts. A request sent before a cut says nothing about the limit after it.
	epoch                    ticket
	replies, throttled, peak int
}

// ticket is the epoch in which a request was let through.
type ticket int

func newLimiter(most int) *limiter { return &limiter{limit: most, most: most} }

func (l *limiter) current() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.limit
}

func (l *limiter) acquire(ctx context.Context) (ticket, error) {
	if err := ctx.Err(); err != nil {
		return 0, err
	}
	turn := make(chan ticket, 1)
	l.mu.Lock()
	l.waiting = append(l.waiting, turn)
	l.admit()
	l.mu.Unlock()
	select {
	case t := <-turn:
		return t, nil
	case <-ctx.Done():
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if i := slices.Index(l.waiting, turn); i >= 0 {
		l.waiting = slices.Delete(l.waiting, i, i+1)
	} else {
		l.inFlight--
		l.admit()
	}
	return 0, ctx.Err()
}

func (l *limiter) release(t ticket, throttled bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if t == l.epoch {
		l.record(throttled)
	}
	l.inFlight--
	l.admit()
}

func (l *limiter) admit() {
	for len(l.waiting) > 0 && l.inFlight < l.limit {
		l.inFlight++
		l.waiting[0] <- l.epoch
		l.waiting = l.waiting[1:]
	}
}

func (l *limiter) record(throttled bool) {
	l.replies++
	l.peak = max(l.peak, l.inFlight)
	if throttled {
		l.throttled++
	}
	window := max(shortestWindow, l.limit)
	switch share := float64(l.throttled) / float64(window); {
	case share > cutAbove:
		l.limit = max(1, min(l.limit, l.peak)*2/3)
		l.epoch++
	case l.replies < window:
		return
	case share < growBelow:
		l.limit = min(l.most, l.limit+1+l.limit/8)
	}
	l.replies, l.throttled, l.peak = 0, 0, 0
}
