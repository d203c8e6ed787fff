package store

import (
	"context"
	"slices"
	"time"

	"github.com/lake-terminal/lake/transport/api"
)

// Change is a step in the node's state. Every part is optional, and the parts
// are applied in the order of the fields.
type Change struct {
	// Session replaces the whole row with its id.
	Session *Session
	// Command replaces the row with its id. One with a NodeID is a runner's.
	Command     *api.Command
	Processes   *ProcessSet
	Output      *SavedOutput
	Attribution *Attribution
	Archive     *Archive
	// Abandon is the id of a session whose running commands will never be seen
	// to end. Each becomes unknown, with a command.finished event.
	Abandon string
	// Event needs Time, Type, SessionID and Data. The store numbers it.
	Event *api.Event
}

// Apply commits changes, all or none. When the database is locked or full it
// fails within about a second, and the same changes may be applied again.
func (s *Store) Apply(ctx context.Context, changes []Change) error {
	if len(changes) == 0 {
		return nil
	}
	err := s.write(ctx, func(w writer) error {
		for _, c := range changes {
			if err := w.apply(c); err != nil {
				return err
			}
		}
		return nil
	})
	if err == nil && slices.ContainsFunc(changes, func(c Change) bool { return c.Event != nil || c.Abandon != "" }) {
		s.wake()
	}
	return err
}

func (w writer) apply(c Change) (err error) {
	at := time.Now()
	if c.Event != nil && !c.Event.Time.IsZero() {
		at = c.Event.Time
	}
	if c.Session != nil {
		err = w.putSession(c.Session)
	}
	if err == nil && c.Command != nil {
		err = w.putCommand(c.Command, at)
	}
	if err == nil && c.Processes != nil {
		err = w.putProcesses(c.Processes)
	}
	if err == nil && c.Output != nil {
		_, err = w.exec(upsertOutput, c.Output.SessionID, c.Output.Text)
	}
	if err == nil && c.Attribution != nil {
		err = w.putAttribution(c.Attribution)
	}
	if err == nil && c.Archive != nil {
		err = w.putArchive(c.Archive)
	}
	if err == nil && c.Abandon != "" {
		err = w.abandon(c.Abandon, at)
	}
	if err == nil && c.Event != nil {
		err = w.putEvent(c.Event)
	}
	return err
}
