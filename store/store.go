// Package store owns lake.db: its schema and migrations, the queries on it,
// retention, and repair. It stores text as it is given, so callers redact first.
//
// Nothing here opens the file except through SQLite, because closing any other
// descriptor of it would drop the process's locks.
//
// It is not part of Lake's Go API.
package store

import (
	"cmp"
	"context"
	"database/sql"
	"sync"
	"time"
)

// turnTimeout is how long a write waits for the ones before it. With
// busyTimeout, it keeps a write that cannot happen to about a second.
const turnTimeout = 600 * time.Millisecond

// Store is an open database. It is safe for concurrent use.
type Store struct {
	path string
	// turn is held by the one writer. A channel is fair, so the batches of a
	// purge let other writes in between them.
	turn chan struct{}
	// unscrubbed is set from when a purge removes a row until it has cleared the
	// copies, which may take another call. It is guarded by turn.
	unscrubbed bool

	// mu is held for reading by every operation, and for writing to replace db.
	mu sync.RWMutex
	// db is nil after Close, and when the file could not be opened again.
	db *database
	// unopened is set if that was in a Reopen.
	unopened error
	closed   bool

	changeMu sync.Mutex
	changed  chan struct{}
}

// Open opens the database at path, creating or migrating it as needed. A file
// from a newer Lake is refused untouched. A damaged one is set aside, and what
// can be read of it is carried over.
func Open(ctx context.Context, path string) (*Store, error) {
	s := &Store{path: path, turn: make(chan struct{}, 1), changed: make(chan struct{})}
	if err := finishSalvage(path); err != nil {
		return nil, s.explain(err)
	}
	db, err := openDatabase(ctx, path)
	if IsDamaged(err) {
		if err = salvage(ctx, path); err == nil {
			db, err = openDatabase(ctx, path)
		}
	}
	if err != nil {
		return nil, s.explain(err)
	}
	s.db = db
	return s, nil
}

// Close waits for operations under way, and ends every Follow.
func (s *Store) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.closed = true
	return s.explain(s.release())
}

// Repair sets a damaged file aside and carries on with what can be read of it.
// Other operations wait meanwhile, and earlier cursors expire. A sound file is
// left alone, so everyone who met the same damage may call it.
func (s *Store) Repair(ctx context.Context) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return errClosed()
	}
	// Closing is likely to meet the damage too, and frees the file regardless.
	_ = s.release()
	err := finishSalvage(s.path)
	if err == nil {
		err = verify(ctx, s.path)
	}
	if IsDamaged(err) {
		err = salvage(ctx, s.path)
	}
	// After a failure, the old file still serves what it can.
	db, openErr := connect(context.WithoutCancel(ctx), s.path)
	if s.db, s.unopened = db, nil; err == nil {
		err = openErr
	}
	return s.explain(err)
}

// Reopen is for a file that was read-only when it was opened, which SQLite never tries
// to write again.
func (s *Store) Reopen(ctx context.Context) (err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return errClosed()
	}
	_ = s.release() // it is closed regardless
	s.db, err = connect(context.WithoutCancel(ctx), s.path)
	s.unopened = errUnopened
	return s.explain(err)
}

func (s *Store) release() error {
	defer s.wake()
	db := s.db
	if db == nil {
		return nil
	}
	s.db = nil
	return db.close()
}

// use runs f while the database cannot be replaced.
func (s *Store) use(ctx context.Context, f func(*database) error) error {
	s.mu.RLock()
	defer s.mu.RUnlock()
	if s.closed {
		return errClosed()
	}
	if s.db == nil {
		return s.explain(cmp.Or[error](s.unopened, errDamaged))
	}
	err := f(s.db)
	if err != nil && ctx.Err() != nil {
		return ctx.Err()
	}
	return s.explain(err)
}

// withTurn runs f as the only writer.
func (s *Store) withTurn(ctx context.Context, f func(*database) error) error {
	timeout := time.NewTimer(turnTimeout)
	defer timeout.Stop()
	select {
	case s.turn <- struct{}{}:
		defer func() { <-s.turn }()
		return s.use(ctx, f)
	case <-timeout.C:
		return s.explain(errLocked)
	case <-ctx.Done():
		return ctx.Err()
	}
}

// write runs f in a transaction.
func (s *Store) write(ctx context.Context, f func(writer) error) error {
	return s.withTurn(ctx, func(db *database) error {
		if err := ctx.Err(); err != nil {
			return err
		}
		// A cancellation that raced the commit would leave the caller unsure
		// whether to retry. The transaction is short, so it runs to its end.
		ctx := context.WithoutCancel(ctx)
		return transact(ctx, db.writer, func(tx *sql.Tx) error {
			return f(writer{ctx: ctx, tx: tx, prepared: db.prepared, sieve: db.sieve})
		})
	})
}

// nextChange gives a channel that closes when there may be new events.
func (s *Store) nextChange() <-chan struct{} {
	s.changeMu.Lock()
	defer s.changeMu.Unlock()
	return s.changed
}

func (s *Store) wake() {
	s.changeMu.Lock()
	defer s.changeMu.Unlock()
	close(s.changed)
	s.changed = make(chan struct{})
}

// Setting gives a stored value, or "" if there is none.
func (s *Store) Setting(ctx context.Context, key string) (string, error) {
	value, _, err := first(selectAll(ctx, s, scanString, `SELECT value FROM settings WHERE key = ?`, key))
	return value, err
}

// SetSetting stores a value.
func (s *Store) SetSetting(ctx context.Context, key, value string) error {
	_, err := s.change(ctx, `INSERT OR REPLACE INTO settings (key, value) VALUES (?, ?)`, key, value)
	return err
}
