package store

import (
	"cmp"
	"context"
	"database/sql"
	"time"

	"github.com/lake-terminal/lake/transport/api"
)

const (
	commandColumns = `id, session_id, text, cwd, state, exit_code, started_at, finished_at, source, agent, runner`
	selectCommands = `SELECT ` + commandColumns + ` FROM commands`
	upsertCommand  = `INSERT INTO commands (` + commandColumns + `, provider, settled_at)
		VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13)
		ON CONFLICT (id) DO UPDATE SET session_id = ?2, text = ?3, cwd = ?4, state = ?5, exit_code = ?6,
			started_at = ?7, finished_at = ?8, source = ?9, agent = ?10, runner = ?11, provider = ?12, settled_at = ?13
		RETURNING n`
	newestFirst = ` ORDER BY started_at DESC, n DESC LIMIT ?`
)

// putCommand counts retention from now for a command whose end was not seen.
func (w writer) putCommand(c *api.Command, now time.Time) error {
	var provider *string
	if c.Agent != nil {
		provider = &c.Agent.Provider
	}
	var settled *time.Time
	if c.State != api.CommandRunning {
		settled = cmp.Or(c.FinishedAt, &now)
	}
	var runner *string
	if c.NodeID != "" {
		runner = &c.Host
	}
	row := sifted{started: nanos(c.StartedAt), text: c.Text}
	err := w.tx.StmtContext(w.ctx, w.prepared[upsertCommand]).QueryRowContext(w.ctx, api.JoinRef(c.NodeID, c.ID), c.SessionID, c.Text, c.Cwd, c.State, c.ExitCode,
		row.started, optionalNanos(c.FinishedAt), c.Source, toJSON(c.Agent), runner, provider, optionalNanos(settled)).Scan(&row.n)
	if err == nil {
		w.sieve.add(row)
	}
	return err
}

func scanCommand(rows *sql.Rows) (api.Command, error) { return scanCommandAnd(rows) }

func scanCommandAnd(rows *sql.Rows, more ...any) (api.Command, error) {
	var (
		c             api.Command
		started       int64
		finished      *int64
		agent, runner *string
	)
	err := rows.Scan(append([]any{&c.ID, &c.SessionID, &c.Text, &c.Cwd, &c.State, &c.ExitCode, &started, &finished, &c.Source, &agent, &runner}, more...)...)
	if runner != nil {
		c.Host = *runner
		c.NodeID, c.ID = api.SplitRef(c.ID)
	}
	c.StartedAt, c.FinishedAt, c.Agent = fromNanos(started), optionalTime(finished), fromJSON[api.Agent](agent)
	return c, err
}

// abandon leaves FinishedAt unset, since nobody saw when the commands ended.
func (w writer) abandon(sessionID string, at time.Time) error {
	running, err := collect(w.ctx, w.tx, scanCommand,
		selectCommands+` INDEXED BY commands_by_end WHERE settled_at IS NULL AND session_id = ? ORDER BY n`, sessionID)
	if err != nil {
		return err
	}
	for _, c := range running {
		c.State, c.ExitCode = api.CommandUnknown, nil
		if err := w.putCommand(&c, at); err != nil {
			return err
		}
		err := w.putEvent(&api.Event{Time: at, Type: api.EventCommandFinished, SessionID: &sessionID, Data: api.EventData{
			CommandID: c.ID, Text: c.Text, Cwd: c.Cwd, Source: c.Source, Outcome: &api.Outcome{}, Reason: string(api.CommandUnknown),
		}})
		if err != nil {
			return err
		}
	}
	return nil
}

// History gives commands, newest first. The request's Session is an exact id.
func (s *Store) History(ctx context.Context, req api.HistoryRequest) ([]api.Command, error) {
	limit, err := rowLimit(req.Limit)
	if err != nil {
		return []api.Command{}, err
	}
	if !sifts(req) {
		f := historyFilter(req)
		return selectAll(ctx, s, scanCommand, selectCommands+f.where()+newestFirst, append(f.args, limit)...)
	}
	var commands []api.Command
	err = s.use(ctx, func(db *database) (err error) {
		commands, err = db.search(ctx, req, limit)
		return err
	})
	return commands, err
}

func historyFilter(req api.HistoryRequest) (f filter) {
	switch req.Runners {
	case api.AllRunners:
	case "":
		f.and(`runner IS NULL`)
	default:
		f.and(`runner = ?`, req.Runners)
	}
	if req.Session != "" {
		f.and(`session_id = ?`, req.Session)
	}
	if req.Provider != "" {
		f.and(`provider = ?`, req.Provider)
	}
	if req.Failed {
		f.and(`exit_code <> 0`)
	}
	if !req.Since.IsZero() {
		f.and(`started_at >= ?`, nanos(req.Since))
	}
	if req.Search != "" {
		f.and(`instr(lower(text), lower(?))`, req.Search)
	}
	return f
}

// Command finds a command by its id.
func (s *Store) Command(ctx context.Context, id string) (api.Command, bool, error) {
	return first(selectAll(ctx, s, scanCommand, selectCommands+` WHERE id = ?`, id))
}

// RunningCommands gives those from one source, oldest first.
func (s *Store) RunningCommands(ctx context.Context, source api.CommandSource) ([]api.Command, error) {
	return selectAll(ctx, s, scanCommand, selectCommands+` INDEXED BY commands_by_end WHERE settled_at IS NULL AND source = ? ORDER BY n`, source)
}
