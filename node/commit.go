package node

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/lake-terminal/lake/store"
	"github.com/lake-terminal/lake/transport"
)

const (
	// maxBatch is the most changes in one transaction.
	maxBatch = 500
	// maxWaiting is the queue at which holders are left to keep their own records.
	maxWaiting = 20_000
	// retryWait is the pause after a commit that failed.
	retryWait = 200 * time.Millisecond
	// flushWait is how long a request waits for what was queued before it.
	flushWait = 250 * time.Millisecond
	// drainWait is the same for one whose whole answer is those rows.
	drainWait = 30 * time.Second
)

// writer commits changes in order and in groups. Whatever stops it (a lock, a
// full disk, a broken privacy.json) only makes the rows late.
type writer struct {
	store   *store.Store
	privacy *Privacy
	log     *slog.Logger
	changed *transport.Signal
	wake    chan struct{}

	mu      sync.Mutex
	waiting []pending
	// done counts the changes that have been committed.
	done int
	// stuck is set while commits fail.
	stuck bool
	// progress closes, and is replaced, after each attempt.
	progress chan struct{}
}

// pending is a change that is not yet redacted.
type pending struct {
	change    store.Change
	committed func()
}

func newWriter(db *store.Store, opts Options) *writer {
	return &writer{store: db, privacy: opts.Privacy, log: opts.Log, changed: opts.Changed, wake: make(chan struct{}, 1), progress: make(chan struct{})}
}

// add queues a change. Committed, if set, is called once it is in the database.
func (w *writer) add(change store.Change, committed func()) {
	w.mu.Lock()
	w.waiting = append(w.waiting, pending{change, committed})
	w.mu.Unlock()
	select {
	case w.wake <- struct{}{}:
	default:
	}
}

// await waits until done, which runs under the lock, or until the context ends.
func (w *writer) await(ctx context.Context, done func() bool) {
	for {
		w.mu.Lock()
		finished, progress := done(), w.progress
		w.mu.Unlock()
		if finished {
			return
		}
		select {
		case <-progress:
		case <-ctx.Done():
			return
		}
	}
}

func (w *writer) awaitRoom(ctx context.Context) {
	w.await(ctx, func() bool { return len(w.waiting) < maxWaiting })
}

// flush waits a moment for what is queued, unless commits are failing.
func (w *writer) flush(ctx context.Context) { w.flushWithin(ctx, flushWait) }

func (w *writer) flushWithin(ctx context.Context, limit time.Duration) {
	w.mu.Lock()
	target := w.done + len(w.waiting)
	w.mu.Unlock()
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	w.await(ctx, func() bool { return w.done >= target || w.stuck })
}

func (w *writer) run(ctx context.Context) {
	for {
		w.mu.Lock()
		batch := w.waiting[:min(len(w.waiting), maxBatch)]
		w.mu.Unlock()
		var retry <-chan time.Time
		wake := w.wake
		if len(batch) > 0 {
			err := w.apply(ctx, batch)
			if w.finish(batch, err); err == nil {
				continue
			}
			retry, wake = time.After(retryWait), nil
		}
		select {
		case <-wake:
		case <-retry:
		case <-ctx.Done():
			return
		}
	}
}

func (w *writer) apply(ctx context.Context, batch []pending) error {
	rules, err := w.privacy.rules()
	if err != nil {
		return err
	}
	var changes []store.Change
	for _, p := range batch {
		if p.change != (store.Change{}) {
			changes = append(changes, rules.change(p.change))
		}
	}
	if len(changes) == 0 {
		return nil
	}
	if err = w.store.Apply(ctx, changes); store.IsDamaged(err) && w.repair(ctx, err) == nil || store.IsReadOnly(err) && w.store.Reopen(ctx) == nil {
		err = w.store.Apply(ctx, changes)
	}
	return err
}

func (w *writer) finish(batch []pending, err error) {
	if err == nil {
		for _, p := range batch {
			if p.committed != nil {
				p.committed()
			}
		}
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	switch {
	case err != nil && !w.stuck:
		w.log.Error("cannot commit, so records wait in their holders", "error", err)
	case err == nil && w.stuck:
		w.log.Info("committing again")
	}
	if w.stuck = err != nil; !w.stuck {
		clear(w.waiting[:len(batch)])
		w.waiting, w.done = w.waiting[len(batch):], w.done+len(batch)
	}
	w.changed.Notify()
	close(w.progress)
	w.progress = make(chan struct{})
}

func (w *writer) repair(ctx context.Context, cause error) error {
	w.log.Error("the database is damaged, and is being set aside", "error", cause)
	return w.store.Repair(context.WithoutCancel(ctx))
}
