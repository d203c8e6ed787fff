package node

import "github.com/lake-terminal/lake/transport/api"

// observeShell records a command's start or end in an ordinary terminal, whose shell has
// Lake's lifecycle hooks.
func (n *Node) observeShell(o api.Observation) {
	if len(o.Calls) != 1 {
		return
	}
	call, id := o.Calls[0], ProcessSession(o.BootID, o.Observer)
	e := n.shellEntry(id, o)
	if e == nil {
		return
	}
	command := api.Command{ID: id + "." + digest(4, call.ID)}
	if e.typed.ID == command.ID {
		command = e.typed
	} else if stored, found, _ := n.store.Command(n.ctx, command.ID); found {
		command = stored
	}
	switch {
	case call.Phase == api.CallStarted && command.State == "":
		if e.typed.State == api.CommandRunning {
			n.finishCall(&e.typed, api.CommandUnknown, nil, o.Time)
		}
		command.SessionID, command.Text, command.Cwd = id, call.Text, o.Cwd
		command.Source, command.StartedAt, command.Agent = api.SourceShell, o.Time, o.Attribution.Agent
		n.startCall(&command, o.Attribution)
	case call.Phase == api.CallFinished && command.State == api.CommandRunning:
		n.finishCall(&command, api.CommandFinished, call.ExitCode, o.Time)
	default:
		return
	}
	e.typed = command
	place := n.stateNow(e).Session
	place.Cwd = o.Cwd
	n.place(&place, &e.location)
	n.alter(id, nil, func(s *api.Session) {
		s.Cwd, s.Project, s.WorkingCopy = place.Cwd, place.Project, place.WorkingCopy
		if s.State, s.Command = api.SessionIdle, nil; command.State == api.CommandRunning {
			s.State, s.Command = api.SessionRunning, &command.Text
		}
	})
}

// shellEntry starts a shell's session at its first command. It is nil once that has ended.
func (n *Node) shellEntry(id string, o api.Observation) *entry {
	followed := func() *entry {
		n.mu.Lock()
		defer n.mu.Unlock()
		return n.sessions[id]
	}
	if e := followed(); e != nil {
		return e
	}
	if _, ended, _ := n.store.Session(n.ctx, id); !ended && o.Calls[0].Phase == api.CallStarted {
		n.startObserved(id, api.BackendProcess, o, o.Observer)
	}
	return followed()
}
