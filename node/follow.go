package node

import (
	"context"
	"os"
	"sync"
	"time"

	"github.com/lake-terminal/lake/node/workspace"
	"github.com/lake-terminal/lake/pty/detach"
	"github.com/lake-terminal/lake/pty/holder"
	"github.com/lake-terminal/lake/store"
	"github.com/lake-terminal/lake/transport/api"
)

// entry is a session that the node follows.
type entry struct {
	id     string
	holder holder.Client
	// settled closes once the holder has answered or is known to be gone.
	settled chan struct{}
	settle  func()
	// queued is the last record given to the writer. Only follow uses it.
	queued int64
	// location is that of its directory. Only follow uses it.
	location workspace.Location
	// typed is the latest command of a shell outside Lake. It is under the hooks' lock.
	typed api.Command

	// Under the node's lock.
	state     holder.State
	link      *holder.Link
	committed int64
	saving    bool
	attention string
	episode   *api.Episode
}

// known is false for a stray that has not said what it is.
func (e *entry) known() bool { return e.state.Session.State != "" }

// adopt starts following a session. Reap is set if its holder is this process's
// child.
func (n *Node) adopt(state holder.State, reap func()) *entry {
	id := state.Session.ID
	e := &entry{
		id: id, holder: holder.At(holder.SocketIn(n.Layout.Session(id))), settled: make(chan struct{}),
		state: state, queued: state.Record, committed: state.Record,
	}
	e.settle = sync.OnceFunc(func() { close(e.settled) })
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.ctx.Err() != nil {
		e.settle()
		return e
	}
	n.sessions[id] = e
	n.tasks.Go(func() {
		defer e.settle()
		if n.follow(e); reap != nil {
			go reap()
		}
	})
	return e
}

const slowestRelink = 2 * time.Second

// follow keeps a link to the holder until the session has ended.
func (n *Node) follow(e *entry) {
	for pause := 2 * time.Millisecond; ; pause = min(2*pause, slowestRelink) {
		reached := n.listen(e)
		if n.ctx.Err() != nil {
			return
		}
		state := n.stateNow(e)
		// Silence does not prove death. Only the process table does.
		if !state.Session.State.Live() || state.BootID != n.bootID || state.Holder.Gone() {
			n.release(e, state)
			return
		}
		if !reached {
			state.Holder.Signal(detach.Nudge)
		}
		select {
		case <-time.After(pause):
		case <-n.ctx.Done():
			return
		}
	}
}

// listen takes a holder's reports until its link ends, and tells whether there
// was a link at all.
func (n *Node) listen(e *entry) bool {
	link, err := e.holder.Link(n.ctx, n.address())
	if err != nil {
		return false
	}
	defer link.Close()
	n.mu.Lock()
	e.link = &link
	committed := e.committed
	n.mu.Unlock()
	defer func() {
		n.mu.Lock()
		defer n.mu.Unlock()
		e.link = nil
	}()
	link.Tell(holder.Directive{Committed: committed})

	for {
		report, err := link.Next()
		if err != nil {
			return true
		}
		n.place(&report.State.Session, &e.location)
		n.update(e, report.State)
		if report.Record == nil {
			n.attendTo(e.id, report.Glance)
			e.settle()
		} else if report.State.Record > e.queued {
			e.queued = report.State.Record
			n.commit(e, report)
		}
	}
}

func (n *Node) address() holder.NodeAddress {
	return holder.NodeAddress{Executable: n.Executable, Home: n.Layout.Home, Socket: n.Layout.Socket()}
}

func (n *Node) stateNow(e *entry) holder.State {
	n.mu.Lock()
	defer n.mu.Unlock()
	return e.state
}

// update takes a holder's word for its state, unless a later one has come.
func (n *Node) update(e *entry, state holder.State) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if state.Record < e.state.Record {
		return
	}
	if state.Killed = state.Killed || e.state.Killed; state.Session.Project == nil && state.Session.Cwd == e.state.Session.Cwd {
		state.Session.Project, state.Session.WorkingCopy = e.state.Session.Project, e.state.Session.WorkingCopy
	}
	before, after := e.state.Session.LastOutputAt, state.Session.LastOutputAt
	e.state = state
	n.Changed.Notify()
	if after != nil && (before == nil || !before.Equal(*after)) {
		n.saveOutputSoon(e)
	}
}

// commit queues a record, and tells the holder once it is safe.
func (n *Node) commit(e *entry, report holder.Report) {
	record, session := report.Record, report.State.Session
	change := store.Change{Session: rowOf(report.State), Command: record.Command, Event: record.Event}
	if who := record.Attribution; who != nil {
		change.Attribution = &store.Attribution{ID: e.id, Attribution: *who}
		if record.Command != nil {
			change.Attribution.ID = record.Command.ID
		}
	}
	if record.Observed {
		change.Processes = &store.ProcessSet{SessionID: e.id, At: now(), Live: session.Processes}
	}
	if !session.State.Live() {
		// A command's end is missing if the holder had to drop records.
		change.Output, change.Abandon = n.outputToSave(e), e.id
	}
	n.writer.awaitRoom(n.ctx)
	n.writer.add(change, func() {
		n.mu.Lock()
		e.committed = report.State.Record
		link := e.link
		n.mu.Unlock()
		if link != nil {
			link.Tell(holder.Directive{Committed: report.State.Record})
		}
	})
}

// strayAge is how long a folder that nobody answers in is left for a holder that
// may be starting.
const strayAge = time.Minute

// release stops following a session. One whose end was not reported is lost.
func (n *Node) release(e *entry, state holder.State) {
	var change store.Change
	dir := n.Layout.Session(e.id)
	if state.Session.State.Live() {
		state.Session.State, state.Session.EndedAt, state.Session.Command = api.SessionLost, new(now()), nil
		reason := "its holder ended"
		if state.BootID != n.bootID {
			reason = "the machine restarted"
			change.Processes = &store.ProcessSet{SessionID: e.id, At: now()}
		}
		n.update(e, state)
		state = n.stateNow(e)
		change.Session, change.Abandon = rowOf(state), e.id
		change.Event = &api.Event{Time: now(), Type: api.EventSessionLost, SessionID: &e.id, Data: api.EventData{Reason: reason}}
		n.Log.Warn("session lost", "session", e.id, "reason", reason)
		_ = os.RemoveAll(dir) // what stays is removed as a stray
	} else if info, err := os.Stat(dir); err == nil && time.Since(info.ModTime()) > strayAge {
		_ = os.RemoveAll(dir)
	}
	n.writer.add(change, func() {
		n.mu.Lock()
		defer n.mu.Unlock()
		delete(n.sessions, e.id)
	})
}

func (n *Node) tellAll(d holder.Directive) {
	var links []*holder.Link
	n.mu.Lock()
	for _, e := range n.sessions {
		if e.link != nil {
			links = append(links, e.link)
		}
	}
	n.mu.Unlock()
	for _, link := range links {
		link.Tell(d)
	}
}

// until polls for something that another process does, within a limit.
func until(ctx context.Context, limit time.Duration, done func() bool) bool {
	deadline := time.Now().Add(limit)
	for pause := time.Millisecond; !done(); pause = min(2*pause, 50*time.Millisecond) {
		if ctx.Err() != nil || time.Now().After(deadline) {
			return false
		}
		time.Sleep(pause)
	}
	return true
}
