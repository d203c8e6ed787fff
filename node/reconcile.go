package node

import (
	"context"

	"github.com/lake-terminal/lake/pty/holder"
	"github.com/lake-terminal/lake/pty/proctree"
	"github.com/lake-terminal/lake/store"
	"github.com/lake-terminal/lake/transport/api"
)

// reconcile follows every session that the database or a socket says may be
// live. All are tried side by side, under one deadline.
func (n *Node) reconcile(ctx context.Context) error {
	rows, err := read(ctx, n, func() ([]store.Session, error) { return n.store.LiveSessions(ctx) })
	if err != nil {
		return err
	}
	n.inheritAttention(ctx, rows)
	var entries []*entry
	for _, row := range rows {
		state := stateOf(row)
		if observed(row.Session) {
			n.track(state)
			continue
		}
		if state.Session.Processes, err = read(ctx, n, func() ([]api.Process, error) { return n.store.OpenProcesses(ctx, row.ID) }); err != nil {
			return err
		}
		entries = append(entries, n.adopt(state, nil))
	}
	entries = append(entries, n.adoptStrays(ctx)...)

	n.hooks.mu.Lock()
	err = n.recall(ctx, rows)
	n.hooks.mu.Unlock()
	if err != nil {
		return err
	}

	ctx, cancel := context.WithTimeout(ctx, adoptWait)
	defer cancel()
	for _, e := range entries {
		select {
		case <-e.settled:
		case <-ctx.Done():
		}
	}
	return nil
}

// adoptStrays follows the holders that have a folder but are not known to be
// live: the database was lost, or a node died while starting or ending them.
func (n *Node) adoptStrays(ctx context.Context) (adopted []*entry) {
	for _, id := range n.Layout.Sessions() {
		n.mu.Lock()
		known := n.sessions[id] != nil || n.creating[id] != nil
		n.mu.Unlock()
		if known {
			continue
		}
		state := holder.State{Session: api.Session{ID: id}}
		if row, found, err := n.store.Session(ctx, id); err == nil && found {
			state = stateOf(row)
		}
		adopted = append(adopted, n.adopt(state, nil))
	}
	return adopted
}

// Rescan is for when the folder of sockets has changed. If its contents were
// deleted, the holders are asked to listen again.
func (n *Node) Rescan(deleted bool) {
	if deleted {
		n.tellAll(holder.Directive{Relisten: true})
	}
	n.adoptStrays(n.ctx)
}

func stateOf(row store.Session) holder.State {
	state := holder.State{Session: row.Session, BootID: row.BootID, Killed: row.Killed, Record: row.LastRecord}
	if row.PID != nil && row.HolderPID != nil {
		state.Shell = proctree.ID{PID: *row.PID, Start: row.ShellStart}
		state.Holder = proctree.ID{PID: *row.HolderPID, Start: row.HolderStart}
	}
	return state
}

func rowOf(state holder.State) *store.Session {
	row := &store.Session{
		Session: state.Session, BootID: state.BootID, Killed: state.Killed, LastRecord: state.Record,
		ShellStart: state.Shell.Start, HolderStart: state.Holder.Start,
	}
	row.PID, row.HolderPID = &state.Shell.PID, &state.Holder.PID
	return row
}
