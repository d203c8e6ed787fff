package store

import (
	"cmp"
	"context"
	"database/sql"
	"time"

	"github.com/lake-terminal/lake/transport/api"
)

// Session is a session's row. Host, NodeID, Stale, Clients, Reconnectable,
// Attention, Command and Processes are not stored in it.
type Session struct {
	api.Session
	// BootID and the start times tell the session's processes from any others
	// that get their pids.
	BootID                  string
	ShellStart, HolderStart int64
	// LastRecord is the number of the holder's last record that is committed.
	LastRecord int64
	// Killed hides the session from lists.
	Killed bool
}

// SavedOutput is the end of a session's output. It replaces what was saved.
type SavedOutput struct {
	SessionID, Text string
}

const (
	sessionColumns = `id, name, backend, state, pid, holder_pid, cwd, project, working_copy, shell, title,
		exit_code, initiator, agent, size_cols, size_rows, resumed_from, created_at, last_output_at, ended_at,
		boot_id, shell_start, holder_start, last_record, killed`
	selectSessions = `SELECT ` + sessionColumns + ` FROM sessions `
	upsertSession  = `INSERT OR REPLACE INTO sessions (` + sessionColumns + `, settled_at)
		VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`
	upsertOutput = `INSERT OR REPLACE INTO outputs (session_id, text) VALUES (?, ?)`
)

func (w writer) putSession(s *Session) error {
	var settled *time.Time
	if !s.State.Live() {
		settled = cmp.Or(s.EndedAt, new(time.Now()))
	}
	_, err := w.exec(upsertSession,
		s.ID, s.Name, s.Backend, s.State, s.PID, s.HolderPID, s.Cwd, s.Project, s.WorkingCopy, s.Shell, s.Title,
		s.ExitCode, s.Initiator, toJSON(s.Agent), s.Size.Cols, s.Size.Rows, s.ResumedFrom,
		nanos(s.CreatedAt), optionalNanos(s.LastOutputAt), optionalNanos(s.EndedAt),
		s.BootID, s.ShellStart, s.HolderStart, s.LastRecord, s.Killed, optionalNanos(settled))
	return err
}

func scanSession(rows *sql.Rows) (Session, error) {
	var (
		s                 Session
		agent             *string
		created           int64
		lastOutput, ended *int64
	)
	err := rows.Scan(
		&s.ID, &s.Name, &s.Backend, &s.State, &s.PID, &s.HolderPID, &s.Cwd, &s.Project, &s.WorkingCopy, &s.Shell, &s.Title,
		&s.ExitCode, &s.Initiator, &agent, &s.Size.Cols, &s.Size.Rows, &s.ResumedFrom,
		&created, &lastOutput, &ended,
		&s.BootID, &s.ShellStart, &s.HolderStart, &s.LastRecord, &s.Killed)
	s.Agent = fromJSON[api.Agent](agent)
	s.CreatedAt, s.LastOutputAt, s.EndedAt = fromNanos(created), optionalTime(lastOutput), optionalTime(ended)
	return s, err
}

// Session finds a session by its exact id.
func (s *Store) Session(ctx context.Context, id string) (Session, bool, error) {
	return first(selectAll(ctx, s, scanSession, selectSessions+`WHERE id = ?`, id))
}

// LiveSessions gives the idle and running sessions, oldest first.
func (s *Store) LiveSessions(ctx context.Context) ([]Session, error) {
	return selectAll(ctx, s, scanSession, selectSessions+`WHERE settled_at IS NULL ORDER BY created_at, id`)
}

// EndedSessions gives those that were not killed, and that ended at or after since or
// are archived, latest first.
func (s *Store) EndedSessions(ctx context.Context, since time.Time) ([]Session, error) {
	return selectAll(ctx, s, scanSession, selectSessions+`WHERE (settled_at >= ? OR id IN archived) AND settled_at IS NOT NULL AND NOT killed ORDER BY settled_at DESC`, nanos(since))
}

// FindEnded gives the ended session, killed or not, that has ref as its id, or
// else the latest with it as its name, or else those whose id starts with it. Two
// results mean that the prefix is ambiguous.
func (s *Store) FindEnded(ctx context.Context, ref string) ([]Session, error) {
	matches := []string{`id = ?1`, `name = ?1 ORDER BY settled_at DESC LIMIT 1`}
	if len(ref) >= api.MinIDPrefix {
		// ~ sorts after every character of an id.
		matches = append(matches, `id >= ?1 AND id < ?1 || '~' ORDER BY id LIMIT 2`)
	}
	for _, match := range matches {
		found, err := selectAll(ctx, s, scanSession, selectSessions+`WHERE settled_at IS NOT NULL AND `+match, ref)
		if err != nil || len(found) > 0 {
			return found, err
		}
	}
	return []Session{}, nil
}

// Output gives a session's saved output, if it has any.
func (s *Store) Output(ctx context.Context, sessionID string) (string, bool, error) {
	return first(selectAll(ctx, s, scanString, `SELECT text FROM outputs WHERE session_id = ?`, sessionID))
}

// Archive puts a session among the archived ones, or takes it out.
type Archive struct {
	SessionID string
	Archived  bool
}

func (w writer) putArchive(a *Archive) error {
	query := `DELETE FROM archived WHERE session_id = ?`
	if a.Archived {
		query = `INSERT OR IGNORE INTO archived VALUES (?)`
	}
	_, err := w.exec(query, a.SessionID)
	return err
}

// Archived gives the ids of the archived sessions.
func (s *Store) Archived(ctx context.Context) ([]string, error) {
	return selectAll(ctx, s, scanString, `SELECT session_id FROM archived`)
}

// EndedByReboot gives the ids of the terminals that were lost in the boot before this
// one, or are about to be found so, and that have not been resumed.
func (s *Store) EndedByReboot(ctx context.Context, bootID string) ([]string, error) {
	return selectAll(ctx, s, scanString, `SELECT id FROM sessions WHERE backend NOT IN (?1, ?4) AND state <> ?2 AND NOT killed
		AND boot_id = (SELECT boot_id FROM sessions WHERE boot_id <> ?3 ORDER BY created_at DESC LIMIT 1)
		AND id NOT IN (SELECT resumed_from FROM sessions WHERE resumed_from IS NOT NULL)`, api.BackendProcess, api.SessionExited, bootID, api.BackendHook)
}
