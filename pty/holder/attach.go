package holder

import (
	"context"
	"io"
	"slices"
	"time"

	"github.com/lake-terminal/lake/pty"
	"github.com/lake-terminal/lake/transport"
	"github.com/lake-terminal/lake/transport/api"
)

// clients are the attached terminals, the one that was last active at the end.
type clients struct {
	all []*client
	// touchUp is pending while clients of another size need their picture put right.
	touchUp *time.Timer
}

// client is one attached terminal. Its fields are under the session's lock.
type client struct {
	s        *session
	by       string
	readOnly bool
	size     api.Size
	wake     chan struct{}
	window   *window

	feed
	notice   notice
	switchTo string
	// pausing is set from a pause until the client has been told that it holds.
	paused, pausing bool
	closed          bool
}

func (c *clients) wakeAll() {
	for _, client := range c.all {
		signalOnce(client.wake)
	}
}

// lead is the client whose size the session has: the last to attach, type or
// resize, of those that can type.
func (c *clients) lead() *client {
	for _, client := range slices.Backward(c.all) {
		if !client.readOnly {
			return client
		}
	}
	return nil
}

// Attach implements api.Terminals.
func (s *session) Attach(ctx context.Context, req api.AttachRequest) (api.Attachment, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ended() {
		return nil, s.errEnded()
	}
	c := &client{
		s: s, by: transport.Caller(ctx).Who, readOnly: req.ReadOnly, size: req.Size.Clamp(),
		wake: make(chan struct{}, 1), feed: feed{stale: true},
	}
	if !req.Redraw && !req.Unseen {
		s.glances.looks++
		s.glanceSoon()
	}
	if req.Redraw {
		c.painted, c.top = true, s.screen.Top()
	}
	if terminal := pty.OpenWindow(req.Window); terminal != nil {
		c.window = &window{WriteCloser: terminal}
	}
	s.clients.all = append(s.clients.all, c)
	if !c.readOnly {
		s.resize(c.size)
		s.agent.prefer(req.AgentSocket)
	}
	s.record(Record{Event: s.event(api.EventSessionAttached, api.EventData{By: c.by, ReadOnly: c.readOnly})})
	return c, nil
}

// promote gives the session the size of a client that can type.
func (s *session) promote(c *client) {
	if all := s.clients.all; all[len(all)-1] != c {
		s.clients.all = append(slices.DeleteFunc(all, func(other *client) bool { return other == c }), c)
	}
	if c.size != s.state.Session.Size {
		s.resize(c.size)
		// What it has shown since the sizes parted was drawn for another terminal.
		c.fallBehind(s.screen.Top())
	}
}

func (s *session) resize(size api.Size) {
	if size == s.state.Session.Size || s.ended() {
		return
	}
	s.takeSize(size)
	_ = s.terminal.Resize(size) // fails only once the session has ended
}

// followSize takes the size that someone else has given a shared terminal.
func (s *session) followSize() {
	if s.shared == nil {
		return
	}
	if size, changed := s.shared.Resized(); changed {
		s.takeSize(size)
	}
}

func (s *session) takeSize(size api.Size) {
	s.endNotices()
	s.state.Session.Size = size
	s.screen.Resize(size.Cols, size.Rows)
	s.publish()
}

// Next implements api.Attachment.
func (c *client) Next() (api.Update, error) {
	for {
		update, ready, err := c.poll()
		if !ready {
			<-c.wake
			continue
		}
		if err == nil && c.window != nil {
			update, ready, err = c.window.show(update)
		}
		if ready || err != nil {
			return update, err
		}
	}
}

func (c *client) poll() (update api.Update, ready bool, err error) {
	s := c.s
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case c.closed:
		return update, true, io.EOF
	case c.paused && (c.stale || len(c.queue) == 0 || len(c.queue) > noticeOutput):
		// A little more is let through first, which takes down any notice.
		c.fallBehind(s.screen.Top())
		c.dirty = false
		s.changed.Broadcast()
		update.Paused, c.pausing = c.pausing, false
		return update, update.Paused, nil
	case c.switchTo != "":
		update.Switch, c.switchTo = c.switchTo, ""
		return update, true, nil
	}
	if update, ready = s.take(c); !ready && s.ended() {
		s.awaitCommit(context.Background())
		return api.Update{Ended: &api.Outcome{ExitCode: s.state.Session.ExitCode}}, true, nil
	}
	return update, ready, nil
}

// Write implements api.Attachment.
func (c *client) Write(p []byte) (int, error) {
	s := c.s
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.input.size() > maxInput {
		_ = s.await(context.Background(), func() (bool, time.Duration) { return s.input.size() <= maxInput || c.closed, 0 })
	}
	if c.readOnly || c.closed || s.ended() {
		return len(p), nil
	}
	if s.typed(s.withoutLateAnswers(c, p), origin{}) {
		s.promote(c)
		s.changed.Broadcast()
	}
	return len(p), nil
}

// Resize implements api.Attachment.
func (c *client) Resize(size api.Size) error {
	s := c.s
	s.mu.Lock()
	defer s.mu.Unlock()
	inStep := c.size == s.state.Session.Size
	c.size = size.Clamp()
	switch {
	case c.closed:
	case c.readOnly:
		c.fallBehind(s.screen.Top())
	case inStep:
		s.resize(c.size) // its terminal has reflowed by itself
		s.promote(c)
	default:
		s.promote(c)
		c.fallBehind(s.screen.Top())
	}
	return nil
}

// Pause implements api.Attachment.
func (c *client) Pause(paused bool) error {
	c.s.mu.Lock()
	defer c.s.mu.Unlock()
	c.endNotice()
	c.paused, c.pausing = paused, paused
	signalOnce(c.wake)
	return nil
}

// Close implements api.Attachment.
func (c *client) Close() error {
	s := c.s
	s.mu.Lock()
	defer s.mu.Unlock()
	if c.closed {
		return nil
	}
	if c.closed = true; c.window != nil {
		_ = c.window.Close()
	}
	signalOnce(c.wake)
	s.clients.all = slices.DeleteFunc(s.clients.all, func(other *client) bool { return other == c })
	s.changed.Broadcast()
	if s.ended() {
		return nil
	}
	s.answerFor(c)
	if lead := s.clients.lead(); lead != nil {
		s.promote(lead)
	}
	s.after(agentLinger, s.agent.refresh)
	s.record(Record{Event: s.event(api.EventSessionDetached, api.EventData{By: c.by, ReadOnly: c.readOnly})})
	s.observeAfter(outputDelay)
	return nil
}

// Switch serves opSwitch.
func (s *session) Switch(_ context.Context, req switchRequest) (api.None, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ended() || req.Device == 0 || req.Device != s.terminal.Device() {
		return api.None{}, api.Errorf(api.CodeNotFound, "the caller is not on this session's terminal")
	}
	lead := s.clients.lead()
	if lead == nil {
		return api.None{}, api.Errorf(api.CodeConflict,
			"no terminal is attached to session %q, so there is none to switch. Attach from outside it with: lake %s", s.state.Session.Label(), req.Target)
	}
	lead.switchTo = req.Target
	signalOnce(lead.wake)
	return api.None{}, nil
}
