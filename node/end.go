package node

import (
	"context"
	"time"

	"github.com/lake-terminal/lake/pty/holder"
	"github.com/lake-terminal/lake/pty/proctree"
	"github.com/lake-terminal/lake/store"
	"github.com/lake-terminal/lake/transport"
	"github.com/lake-terminal/lake/transport/api"
)

// endWait is how long past the grace a holder gets before it is taken to be stuck.
const endWait = 5 * time.Second

// Stop implements api.Sessions.
func (n *Node) Stop(ctx context.Context, ref api.SessionRef) (api.Session, error) {
	return n.end(ctx, ref.Session, false)
}

// Kill implements api.Sessions.
func (n *Node) Kill(ctx context.Context, ref api.SessionRef) (api.Session, error) {
	return n.end(ctx, ref.Session, true)
}

func (n *Node) end(ctx context.Context, ref string, kill bool) (api.Session, error) {
	// The caller may be inside the session, and so die before this is done.
	ctx = context.WithoutCancel(ctx)
	grace := holder.StopGrace
	if kill {
		grace = holder.KillGrace
	}
	t, err := n.reach(ctx, ref)
	if t.Session.ID == "" {
		return api.Session{}, err
	}
	if t.live() && t.Session.Backend == api.BackendHook {
		return api.Session{}, api.Errorf(api.CodeUnsupported, "session %s is an agent that Lake only observes, so Lake does not end it. Quit the agent itself", t.Session.ID)
	}
	if t.live() && !observed(t.Session) {
		asked, cancel := context.WithTimeout(ctx, grace+endWait)
		defer cancel()
		state, err := t.entry.holder.End(asked, kill)
		if err == nil && !state.Session.State.Live() {
			n.update(t.entry, state)
			// The holder exits once its last record is committed.
			until(ctx, flushWait, func() bool { _, exists := proctree.Identify(state.Holder.PID); return !exists })
			return n.viewNow(state), nil
		}
		if api.CodeOf(err) == api.CodeFailed && asked.Err() == nil {
			return api.Session{}, err
		}
	}
	return n.endRemains(ctx, t, kill, grace)
}

// endRemains ends what is left of a session without its holder's help: the
// processes that outlived it, or the whole tree if the holder is stuck.
func (n *Node) endRemains(ctx context.Context, t target, kill bool, grace time.Duration) (api.Session, error) {
	n.writer.flush(ctx)
	id := t.Session.ID
	seen, err := read(ctx, n, func() ([]api.Process, error) { return n.store.OpenProcesses(ctx, id) })
	if err != nil {
		return api.Session{}, err
	}
	var left []api.Process
	// After a restart, every one of these pids is someone else's.
	if t.BootID == n.bootID && t.Session.Backend != api.BackendHook {
		tree := proctree.Tree{Roots: []proctree.ID{t.Shell}, Spared: spared()}
		if t.live() && !observed(t.Session) {
			tree.Roots = append(tree.Roots, t.Holder)
		}
		for _, p := range append(seen, t.Session.Processes...) {
			tree.Roots = append(tree.Roots, proctree.IDOf(p))
		}
		left = tree.End(grace)
	}
	if t.entry != nil {
		// Its last row must be in before this one, which would otherwise be written over.
		until(ctx, endWait, func() bool {
			n.mu.Lock()
			defer n.mu.Unlock()
			return n.sessions[id] != t.entry || observed(t.Session) && !t.entry.state.Session.State.Live()
		})
		t.State = n.stateNow(t.entry)
	}

	change := store.Change{Processes: &store.ProcessSet{SessionID: id, At: now(), Live: left}}
	if kill && !t.Killed {
		if t.Killed = true; t.entry != nil {
			n.update(t.entry, t.State)
		}
		change.Session = rowOf(t.State)
		change.Event = &api.Event{Time: now(), Type: api.EventSessionKilled, SessionID: &id, Data: api.EventData{By: transport.Caller(ctx).Who}}
	}
	n.writer.add(change, nil)
	n.writer.flush(ctx)
	return n.viewNow(t.State), holder.Survivors(left)
}
