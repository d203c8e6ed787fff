package store

import (
	"context"
	"database/sql"
	"time"

	"github.com/lake-terminal/lake/transport/api"
)

// ProcessSet is all that was running in a session at one time. The session's
// other processes are marked as gone by then.
type ProcessSet struct {
	SessionID string
	At        time.Time
	Live      []api.Process
}

const (
	closeProcesses = `UPDATE processes SET gone_at = ? WHERE session_id = ? AND gone_at IS NULL`
	upsertProcess  = `INSERT INTO processes (session_id, pid, start, ppid, name, args, foreground, seen_at)
		VALUES (?, ?, ?, ?, ?, ?, ?, ?)
		ON CONFLICT DO UPDATE SET ppid = excluded.ppid, name = excluded.name, args = excluded.args,
			foreground = excluded.foreground, gone_at = NULL`
)

func (w writer) putProcesses(set *ProcessSet) error {
	at := nanos(set.At)
	if _, err := w.exec(closeProcesses, at, set.SessionID); err != nil {
		return err
	}
	for _, p := range set.Live {
		if _, err := w.exec(upsertProcess, set.SessionID, p.PID, p.Start, p.PPID, p.Name, toJSON(&p.Args), p.Foreground, at); err != nil {
			return err
		}
	}
	return nil
}

// OpenProcesses gives a session's processes that are not marked as gone, oldest
// first.
func (s *Store) OpenProcesses(ctx context.Context, sessionID string) ([]api.Process, error) {
	return selectAll(ctx, s, scanProcess, `SELECT pid, start, ppid, name, args, foreground FROM processes
		WHERE session_id = ? AND gone_at IS NULL ORDER BY start, pid`, sessionID)
}

func scanProcess(rows *sql.Rows) (p api.Process, err error) {
	var args string
	err = rows.Scan(&p.PID, &p.Start, &p.PPID, &p.Name, &args, &p.Foreground)
	p.Args = append([]string{}, *fromJSON[[]string](&args)...)
	return p, err
}
