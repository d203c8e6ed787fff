package holder

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"github.com/lake-terminal/lake/pty/shell"
	"github.com/lake-terminal/lake/transport/api"
)

// command is one that has started. A private one is never recorded.
type command struct {
	api.Command
	private bool
	began   time.Time
	took    time.Duration
	// group is the process group of a command that was seen, not marked.
	group int
}

// origin is who asked for something. The zero value is a person at the terminal.
type origin struct {
	by  string
	who *api.Attribution
}

func (o origin) agent() *api.Agent {
	if o.who == nil {
		return nil
	}
	return o.who.Agent
}

// commands follows what the session runs.
type commands struct {
	// marked is what the shell says that it is running.
	marked *command
	// seen is what the process tree shows where the shell says nothing.
	seen *command
	// last is the latest to have finished.
	last  *command
	count int
	// privateTitle was set for a private command, and so may quote it.
	privateTitle string
}

// front is the innermost running command, if any.
func (c *commands) front() *command {
	if c.seen != nil {
		return c.seen
	}
	return c.marked
}

func (c *commands) private() bool { return c.marked != nil && c.marked.private }

// onMark moves the session on by one of the shell's marks.
func (s *session) onMark(m shell.Mark) {
	switch m.Kind {
	case shell.MarkPrompt:
		s.finishCommand(&m.Status)
		s.onPrompt(m)
	case shell.MarkInput:
		s.prompt.inputAt, s.prompt.nextEntry = new(s.screen.Cursor()), m.Number
	case shell.MarkContinue:
		s.prompt.phase = phaseContinued
		s.execs.missed()
	case shell.MarkHistory:
		s.startTyped(s.bashText(m))
	case shell.MarkStart:
		s.startTyped(m.Text)
	case shell.MarkExec:
		s.startExec()
	case shell.MarkBoundary, shell.MarkDone:
		s.finishCommand(&m.Status)
	case shell.MarkNone:
		s.prompt.phase = phaseUnmarked
	}
}

// bashText gives the command that bash is starting, or "" if it is private.
func (s *session) bashText(m shell.Mark) string {
	p := &s.prompt
	added := m.Number >= p.nextEntry
	p.nextEntry = m.Number + 1
	switch {
	case added:
		return m.Text
	case s.execs.triggered != nil:
	case p.inputAt != nil:
		if shell.Repeats(s.screen.TextFrom(*p.inputAt), m.Text) {
			return m.Text
		}
	case p.submitted.recalled(m.Text):
		return m.Text
	}
	return ""
}

func (s *session) startTyped(text string) {
	// No Enter came this way, so it was typed in tmux itself.
	if s.shared != nil && s.prompt.phase == phasePrompt && !s.typing.queued {
		s.typing.entered = origin{}
	}
	s.typing.queued = false
	s.prompt.phase = phaseBusy
	starter := strings.HasSuffix(text, strings.TrimSpace(s.shell.Dialect.Starter()))
	if s.execs.triggered != nil && (starter || text == "") {
		return
	}
	s.execs.missed()
	s.finishCommand(nil)
	s.recent.restart(s.screen.Cursor())
	if starter {
		text = ""
	}
	s.startCommand(api.Command{Text: text, Source: api.SourceShell}, s.typing.enteredBy())
}

// startCommand begins a command, given its text, its source, and its directory
// if that is not the session's. One with no text is private.
func (s *session) startCommand(row api.Command, from origin) *command {
	row.SessionID, row.State, row.StartedAt = s.id, api.CommandRunning, now()
	row.Cwd, row.Agent = cmp.Or(row.Cwd, s.state.Session.Cwd), from.agent()
	c := &command{Command: row, private: row.Text == "", began: time.Now()}
	if c.Source == api.SourceProcess {
		s.commands.seen = c
	} else {
		s.commands.marked = c
		s.observeSoon()
	}
	if c.private {
		s.publish()
		return c
	}
	s.commands.count++
	c.ID = s.id + "." + strconv.Itoa(s.commands.count)
	s.record(Record{Command: &c.Command, Attribution: from.who, Event: s.event(api.EventCommandStarted,
		api.EventData{CommandID: c.ID, Text: c.Text, Cwd: c.Cwd, Source: c.Source, By: from.by, Agent: c.Agent})})
	return c
}

// finishCommand ends what is running. A nil status means that its end was missed.
func (s *session) finishCommand(status *int) {
	s.finishSeen()
	c := s.commands.marked
	if c == nil {
		return
	}
	if c.private {
		s.commands.privateTitle = s.screen.Title()
		s.observe()
	}
	s.commands.marked = nil
	s.execs.finish()
	c.State, c.ExitCode = api.CommandUnknown, status
	if status != nil {
		c.State = api.CommandFinished
	}
	s.conclude(c)
	s.observeSoon()
}

// finishSeen ends a command from the process tree, which tells no status.
func (s *session) finishSeen() {
	if c := s.commands.seen; c != nil {
		s.commands.seen = nil
		c.State = api.CommandFinished
		s.conclude(c)
	}
}

func (s *session) conclude(c *command) {
	s.commands.last, c.took = c, time.Since(c.began)
	if c.State == api.CommandFinished {
		c.FinishedAt = new(now())
	}
	if c.private {
		s.publish()
		return
	}
	s.record(Record{Command: &c.Command, Event: s.event(api.EventCommandFinished,
		api.EventData{CommandID: c.ID, Text: c.Text, Source: c.Source, Agent: c.Agent, Outcome: &api.Outcome{ExitCode: c.ExitCode}})})
}

func (s *session) title() *string {
	title := s.screen.Title()
	if title == "" || title == s.commands.privateTitle || s.commands.private() {
		return nil
	}
	return &title
}

// result says how far a command has got.
func (s *session) result(c *command) api.ExecResult {
	result := api.ExecResult{SessionID: s.id, State: c.State, ExitCode: c.ExitCode}
	if c.ID != "" {
		result.CommandID = &c.ID
	}
	took := c.took
	if c.State == api.CommandRunning {
		took = time.Since(c.began)
	}
	result.DurationMS = new(took.Milliseconds())
	return result
}
