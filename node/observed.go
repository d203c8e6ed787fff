package node

import (
	"fmt"
	"time"

	"github.com/lake-terminal/lake/node/workspace"
	"github.com/lake-terminal/lake/pty/holder"
	"github.com/lake-terminal/lake/pty/proctree"
	"github.com/lake-terminal/lake/store"
	"github.com/lake-terminal/lake/transport/api"
)

// An observed session has no holder. It stands for a process that Lake did not
// start, which its state holds in the shell's place, and it ends with that process.

func observed(s api.Session) bool {
	return s.Backend == api.BackendHook || s.Backend == api.BackendProcess
}

// track keeps an observed session in memory.
func (n *Node) track(state holder.State) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.sessions[state.Session.ID] = &entry{id: state.Session.ID, state: state}
}

// startObserved begins a session for a process.
func (n *Node) startObserved(id, backend string, o api.Observation, process api.ProcessID) {
	state := holder.State{BootID: o.BootID, Shell: proctree.ID(process), Session: api.Session{
		ID: id, Backend: backend, State: api.SessionIdle, Cwd: o.Cwd, CreatedAt: o.Time,
		Initiator: o.Attribution.Initiator, Agent: o.Attribution.Agent,
	}}
	n.place(&state.Session, new(workspace.Location))
	n.track(state)
	n.writer.add(store.Change{
		Session: rowOf(state), Attribution: &store.Attribution{ID: id, Attribution: o.Attribution},
		Event: &api.Event{Time: o.Time, Type: api.EventSessionCreated, SessionID: &id, Data: api.EventData{Cwd: o.Cwd, Agent: o.Attribution.Agent}},
	}, nil)
}

// alter changes a live observed session, and commits that with the event, if any.
func (n *Node) alter(id string, event *api.Event, change func(*api.Session)) {
	n.mu.Lock()
	defer n.mu.Unlock()
	e := n.sessions[id]
	if e == nil || !observed(e.state.Session) || !e.state.Session.State.Live() {
		return
	}
	change(&e.state.Session)
	c := store.Change{Session: rowOf(e.state), Event: event}
	if e.state.Session.State.Live() {
		n.writer.add(c, nil)
		return
	}
	c.Abandon = id
	n.writer.add(c, func() {
		n.mu.Lock()
		defer n.mu.Unlock()
		delete(n.sessions, id)
	})
}

func (n *Node) endObserved(id string, at time.Time, exitCode *int) {
	event := &api.Event{Time: at, Type: api.EventSessionExited, SessionID: &id, Data: api.EventData{Outcome: &api.Outcome{ExitCode: exitCode}}}
	n.alter(id, event, func(s *api.Session) {
		s.State, s.EndedAt, s.ExitCode, s.Command = api.SessionExited, &at, exitCode, nil
		s.Agent = ended(s.Agent)
	})
}

// gone reports whether a process is known to have ended.
func (n *Node) gone(bootID string, process api.ProcessID) bool {
	return bootID != n.bootID || process.PID != 0 && proctree.ID(process).Gone()
}

// watchEvery is how often the processes that Lake only observes are looked at.
const watchEvery = time.Second

func (n *Node) watch() {
	ticker := time.NewTicker(watchEvery)
	defer ticker.Stop()
	for editors := (editorWatch{}); ; {
		select {
		case <-ticker.C:
		case <-n.ctx.Done():
			return
		}
		n.inspect()
		editors.scan(n)
	}
}

// inspect ends what has ended without saying so.
func (n *Node) inspect() {
	n.hooks.mu.Lock()
	defer n.hooks.mu.Unlock()
	// The dead are noted first, so that their last words in the spool are not missed.
	var dead []string
	for _, t := range n.followedIf(func(e *entry) bool { return observed(e.state.Session) }) {
		if t.live() && n.gone(t.BootID, api.ProcessID(t.Shell)) && !n.awaitsWrapper(t) {
			dead = append(dead, t.Session.ID)
		}
	}
	n.drainSpool()
	n.inspectConversations()
	for _, id := range dead {
		n.endObserved(id, now(), nil)
	}
	for id := range n.hooks.watches {
		n.attend(id, nil)
	}
	for id := range n.hooks.inherited {
		n.attend(id, nil)
	}
}

// awaitsWrapper is true of a program that has just ended, while the `lake --run`
// that will report its status lives.
func (n *Node) awaitsWrapper(t target) bool {
	return t.BootID == n.bootID && t.Holder.PID != 0 && !t.Holder.Gone()
}

// observeRun records a program that a wrapper or an editor has started.
func (n *Node) observeRun(o api.Observation) {
	if len(o.Calls) != 1 {
		return
	}
	call := o.Calls[0]
	id := ProcessSession(o.BootID, o.Observer)
	row, stored, _ := n.store.Session(n.ctx, id)
	n.mu.Lock()
	if e := n.sessions[id]; e != nil {
		row.Session, stored = e.state.Session, true
	}
	n.mu.Unlock()
	command := api.Command{ID: id + ".1", SessionID: id, Text: call.Text, Cwd: o.Cwd, Source: api.SourceProcess, StartedAt: row.CreatedAt, Agent: o.Attribution.Agent}
	if !stored {
		n.startObserved(id, api.BackendProcess, o, o.Observer)
		n.mu.Lock()
		n.sessions[id].state.Holder = proctree.ID(o.Wrapper)
		n.mu.Unlock()
		command.StartedAt = o.Time
		n.startCall(&command, o.Attribution)
		n.alter(id, nil, func(s *api.Session) { s.State, s.Command = api.SessionRunning, &call.Text })
	}
	if call.Phase == api.CallFinished && (!stored || row.State.Live()) {
		n.finishCall(&command, api.CommandFinished, call.ExitCode, o.Time)
		n.endObserved(id, o.Time, call.ExitCode)
	}
}

// ProcessSession gives the id of the session that stands for a process. It follows from
// the process, so that a repeat finds the same session.
func ProcessSession(bootID string, process api.ProcessID) string {
	return idFrom(digest(4, bootID, fmt.Sprint(process)))
}

// idFrom gives eight hexadecimal digits the shape of an id.
func idFrom(hex string) string { return string('0'+hex[0]%10) + hex[1:] }

func (n *Node) startCall(c *api.Command, who api.Attribution) {
	c.State = api.CommandRunning
	n.writer.add(store.Change{
		Command: new(*c), Attribution: &store.Attribution{ID: c.ID, Attribution: who},
		Event: &api.Event{Time: c.StartedAt, Type: api.EventCommandStarted, SessionID: new(c.SessionID),
			Data: api.EventData{CommandID: c.ID, Text: c.Text, Cwd: c.Cwd, Source: c.Source, Agent: c.Agent}},
	}, nil)
}

func (n *Node) finishCall(c *api.Command, state api.CommandState, exitCode *int, at time.Time) {
	if c.State, c.ExitCode = state, exitCode; state == api.CommandFinished {
		c.FinishedAt = &at
	}
	n.writer.add(store.Change{Command: new(*c), Event: &api.Event{Time: at, Type: api.EventCommandFinished, SessionID: new(c.SessionID),
		Data: api.EventData{CommandID: c.ID, Text: c.Text, Source: c.Source, Agent: c.Agent, Outcome: &api.Outcome{ExitCode: exitCode}}}}, nil)
}
