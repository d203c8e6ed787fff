package holder

import (
	"cmp"
	"context"
	"reflect"
	"time"

	"github.com/lake-terminal/lake/pty/screen"
	"github.com/lake-terminal/lake/transport/api"
)

// glanceDelay bounds both how late and how often the node hears what a terminal shows.
const glanceDelay = 120 * time.Millisecond

// glances tell the node of the terminal while an agent runs in the session, or has
// started its command.
type glances struct {
	// wanted is the node's word that an agent runs here.
	wanted bool
	timer  *time.Timer
	// unsent is the latest, until it has been reported.
	unsent *Glance
	// inputs and looks count the times that someone has typed, and attached.
	inputs, looks int64
}

func (s *session) watched() bool {
	c := s.commands.front()
	return s.glances.wanted || c != nil && c.Agent != nil
}

func (s *session) glanceSoon() {
	if g := &s.glances; g.timer == nil && s.watched() {
		g.timer = s.after(glanceDelay, func() {
			if g.timer = nil; s.watched() && !s.ended() {
				g.unsent = s.glance()
				s.publish()
			}
		})
	}
}

func (s *session) glance() *Glance {
	d, cues := s.terminal.Discipline(), s.screen.Cues()
	return &Glance{
		At: time.Since(s.started), InputAt: s.typing.last.Sub(s.started), Screen: s.screen.Text(screen.TextOptions{Visible: true}), Title: s.screen.Title(),
		Status: cues.Status, Alerts: cues.Alerts, Alert: cues.Alert, Secret: d.Canonical && !d.Echo && s.commands.front() != nil,
		Output: s.recent.total, Inputs: s.glances.inputs, Looks: s.glances.looks,
	}
}

// Glance serves opGlance.
func (s *session) Glance(context.Context, api.None) (*Glance, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ended() {
		return nil, s.errEnded()
	}
	return s.glance(), nil
}

// ErrPromptGone is the refusal of an answer whose episode is over.
func ErrPromptGone() error {
	return api.Errorf(api.CodeConflict, "that prompt has gone, so nothing was typed. See what is asked now with: lake --inbox")
}

// takeAgent follows what a directive says of the agent in the session.
func (s *session) takeAgent(d Directive) {
	if d.Watch != nil {
		s.glances.wanted = *d.Watch
		s.glanceSoon()
	}
	session := &s.state.Session
	if d.Agent == nil || s.ended() || reflect.DeepEqual(d.Agent, session.Agent) && (d.Cwd == "" || d.Cwd == session.Cwd) {
		return
	}
	if session.Agent == nil || session.Agent.State != d.Agent.State {
		s.turnAt = time.Now()
	}
	session.Agent, session.Cwd = d.Agent, cmp.Or(d.Cwd, session.Cwd)
	s.record(Record{Event: s.event(api.EventAgentState, api.EventData{Agent: d.Agent})})
}
