package holder

import (
	"context"
	"fmt"
	"time"

	"github.com/lake-terminal/lake/pty/proctree"
	"github.com/lake-terminal/lake/transport"
	"github.com/lake-terminal/lake/transport/api"
)

// How long processes get to exit by themselves.
const (
	StopGrace = 5 * time.Second
	KillGrace = 500 * time.Millisecond
)

// closeWait is how long the terminal gets to close once nothing runs in it. If it has not,
// the node takes the holder to be stuck, and the session is lost.
const closeWait = 4 * time.Second

// ending is a stop or kill under way.
type ending struct {
	by string
	// sweeps counts the callers that are still ending processes.
	sweeps int
}

// tree is all that has been started from the session. What was seen before is
// a root too, for systems where orphans leave the holder.
func (s *session) tree() proctree.Tree {
	roots := []proctree.ID{s.keeper, s.state.Shell}
	for _, p := range s.state.Session.Processes {
		roots = append(roots, proctree.IDOf(p))
	}
	return proctree.Tree{Roots: roots, Keeper: s.keeper.PID, Spared: s.spared, Foreground: s.terminal.Foreground()}
}

// End serves opEnd.
func (s *session) End(ctx context.Context, req endRequest) (State, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ended() {
		return State{}, s.errEnded()
	}
	if s.ending == nil {
		s.ending = &ending{by: transport.Caller(ctx).Who}
	}
	grace := StopGrace
	if req.Kill {
		grace, s.state.Killed = KillGrace, true
	}
	s.ending.sweeps++
	s.changed.Broadcast()
	tree := s.tree()
	var left []api.Process
	s.unlocked(func() {
		left = tree.End(grace)
		s.terminal.Terminate()
	})
	s.ending.sweeps--
	s.changed.Broadcast()

	if len(left) == 0 && s.awaitUpTo(ctx, closeWait, s.ended) {
		s.awaitCommit(ctx)
	}
	return s.snapshot(), Survivors(left)
}

// Survivors is the error for processes that outlived a kill, or nil.
func Survivors(left []api.Process) error {
	if len(left) == 0 {
		return nil
	}
	return fmt.Errorf("%d of the session's processes would not end, such as %q. If it is another user's, try: sudo kill -9 %d",
		len(left), left[0].Name, left[0].PID)
}

// finish takes the lock, records the shell's exit, and waits for a node to have
// committed everything.
func (s *session) finish(status *int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	_ = s.await(context.Background(), func() (bool, time.Duration) { return s.ending == nil || s.ending.sweeps == 0, 0 })
	_ = s.terminal.Close()
	// What is left, such as a nohup job, lives on as it would after any terminal,
	// and a later kill finds it by this observation.
	s.observe()

	data := api.EventData{Outcome: &api.Outcome{ExitCode: status}}
	if s.ending == nil {
		s.finishCommand(status)
	} else {
		// The shell's status is not that of the command that was cut short.
		s.finishCommand(nil)
		data.By, data.Reason = s.ending.by, "stopped"
		if s.state.Killed {
			data.Reason = "killed"
		}
	}
	s.state.Session.ExitCode, s.state.Session.EndedAt = status, new(now())
	s.record(Record{Event: s.event(api.EventSessionExited, data)})
	s.clients.wakeAll()
	s.changed.Broadcast()

	_ = s.await(context.Background(), func() (bool, time.Duration) { return s.journal.settled(), 0 })
}
