package store

import (
	"context"
	"errors"
	"time"

	"github.com/lake-terminal/lake/transport/api"
)

const (
	// purgeBatch is how many rows go in one transaction, which other writes wait
	// for. Outputs are large, so fewer of them do.
	purgeBatch  = 500
	outputBatch = 16
	// rewrittenSize is the most data that a purge writes afresh, which takes a
	// second or two.
	rewrittenSize = 64 << 20
	scrubAttempts = 3
)

// Retention says what to purge. A zero time purges nothing of its kind.
type Retention struct {
	// CommandsBefore is for whatever ended before it: commands, processes, and
	// sessions with their output. It also blanks the command text in events.
	CommandsBefore time.Time
	EventsBefore   time.Time
	// DropOutput removes all saved output.
	DropOutput bool
}

// expiredSessions keeps a session for as long as history names it.
const expiredSessions = `SELECT id FROM sessions WHERE settled_at < ?1
	AND NOT EXISTS (SELECT 1 FROM commands WHERE session_id = sessions.id)`

// Purge applies retention, and then clears what it removed from the file and its
// log. It leaves running commands and live sessions. After an error, the result
// counts what has gone, and another call finishes the work.
func (s *Store) Purge(ctx context.Context, r Retention) (api.PurgeResult, error) {
	var result api.PurgeResult
	commands, events := nanos(r.CommandsBefore), nanos(r.EventsBefore)
	outputs := `session_id IN (` + expiredSessions + `)`
	if r.DropOutput {
		outputs = `true`
	}
	for _, step := range []struct {
		count *int
		batch func(writer) (int, error)
	}{
		{&result.Commands, deleting("commands", `settled_at < ?1`, commands, purgeBatch)},
		{&result.Processes, deleting("processes", `gone_at < ?1`, commands, purgeBatch)},
		{&result.Processes, deleting("processes", `session_id IN (`+expiredSessions+`)`, commands, purgeBatch)},
		{&result.Outputs, deleting("outputs", outputs, commands, outputBatch)},
		{&result.Sessions, deleting("sessions", `id IN (`+expiredSessions+`)`, commands, purgeBatch)},
		{&result.Events, func(w writer) (int, error) { return w.deleteEvents(events) }},
		{new(int), func(w writer) (int, error) { return w.blankEvents(commands) }},
	} {
		for n := -1; n != 0; *step.count += n {
			err := s.write(ctx, func(w writer) (err error) {
				n, err = step.batch(w)
				s.unscrubbed = s.unscrubbed || n > 0
				return err
			})
			if err != nil {
				return result, err
			}
		}
	}
	return result, s.scrub(ctx)
}

func deleting(table, condition string, before int64, batch int) func(writer) (int, error) {
	return func(w writer) (int, error) {
		return w.exec(`DELETE FROM `+table+` WHERE rowid IN (SELECT rowid FROM `+table+` WHERE `+condition+` LIMIT ?2)`, before, batch)
	}
}

// deleteEvents notes how far it went, so that a cursor from before then expires.
func (w writer) deleteEvents(before int64) (int, error) {
	const batch = `SELECT seq FROM events WHERE time < ? ORDER BY time, seq LIMIT ?`
	_, err := w.exec(`UPDATE log SET purged_through = max(purged_through, coalesce((SELECT max(seq) FROM (`+batch+`)), 0))`, before, purgeBatch)
	if err != nil {
		return 0, err
	}
	return w.exec(`DELETE FROM events WHERE seq IN (`+batch+`)`, before, purgeBatch)
}

func (w writer) blankEvents(before int64) (int, error) {
	return w.exec(`UPDATE events SET text = NULL WHERE seq IN
		(SELECT seq FROM events WHERE text IS NOT NULL AND time < ? LIMIT ?)`, before, purgeBatch)
}

// scrub removes the copies of purged text. secure_delete has zeroed the rows, but
// the log still has their old pages, and a page that SQLite once rebalanced may
// have a stale row in its unused part, which only VACUUM clears.
func (s *Store) scrub(ctx context.Context) error {
	err := s.withTurn(ctx, func(db *database) (err error) {
		if s.unscrubbed {
			err = db.rewrite(ctx)
			s.unscrubbed = err != nil
		}
		return err
	})
	if err != nil {
		return err
	}
	for range scrubAttempts {
		err = s.withTurn(ctx, func(db *database) error { return db.truncateLog(ctx) })
		if !errors.Is(err, errLocked) {
			break
		}
	}
	return err
}

func (db *database) rewrite(ctx context.Context) error {
	var size int64
	err := db.writer.QueryRowContext(ctx, `SELECT (page_count - freelist_count) * page_size
		FROM pragma_page_count, pragma_freelist_count, pragma_page_size`).Scan(&size)
	if err == nil && size <= rewrittenSize {
		_, err = db.writer.ExecContext(ctx, `VACUUM`)
	}
	return err
}

func (db *database) truncateLog(ctx context.Context) error {
	var busy, frames, copied int
	err := db.writer.QueryRowContext(ctx, `PRAGMA wal_checkpoint(TRUNCATE)`).Scan(&busy, &frames, &copied)
	if err == nil && busy != 0 {
		return errLocked
	}
	return err
}
