// Package attach connects a person's terminal to sessions: it passes bytes both
// ways, acts on the prefix key, and leaves the terminal as it found it.
package attach

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"time"

	"github.com/lake-terminal/lake/cmd/lake/internal/console"
	"github.com/lake-terminal/lake/cmd/lake/internal/tui"
	"github.com/lake-terminal/lake/pty/keys"
	"github.com/lake-terminal/lake/transport/api"
)

// Options describe one stay in Lake, which may visit several sessions.
type Options struct {
	Service api.Service
	Console *console.Console
	// Session is where to start. If it is nil, the person picks.
	Session  *api.Session
	ReadOnly bool
	Prefix   keys.Key
	// Create makes a session, beside another if one is named. It is nil for a
	// person who may not.
	Create func(ctx context.Context, beside string) (api.Session, error)
	// Return gives the command that attaches to a session again.
	Return func(api.Session) string
	// Notice, if set, is shown in place of the first greeting.
	Notice string
	// Pager, if set, is the shell command that shows the scrollback.
	Pager string
}

// stay is the state of a Run.
type stay struct {
	Options
	terminal tui.Terminal
	window   string
	keyboard *keyboard
	current  api.Session
	last     string
}

// Run attaches until the person detaches, the session ends or the context does.
func Run(ctx context.Context, opts Options) error {
	seized, err := opts.Console.Terminal.Seize()
	if err != nil {
		return err
	}
	defer seized.Release()
	s := &stay{Options: opts, window: seized.Window, keyboard: newKeyboard(seized.In, opts.Prefix)}
	defer s.keyboard.close()
	s.terminal = tui.Terminal{Out: seized.Out, Keys: s.keyboard.keys, Resized: seized.Resized, Size: opts.Console.Terminal.Size()}

	// The terminal keeps its own title on a stack meanwhile.
	s.print("\x1b[22;0t")
	defer s.print("\x1b[23;0t")
	next := opts.Session
	if next == nil {
		if next, err = s.pick(ctx); err != nil {
			return err
		}
	}
	for next != nil && err == nil {
		s.last, s.current = s.current.Ref, *next
		next, err = s.visit(ctx)
	}
	return err
}

// Ask lends the terminal to some views, before any session is attached to.
func Ask(ctx context.Context, c *console.Console, ask func(*tui.Terminal) error) error {
	c.Share(ctx)
	seized, err := c.Terminal.Seize()
	if err != nil {
		return err
	}
	defer seized.Release()
	k := newKeyboard(seized.In, keys.Key{})
	defer k.close()
	k.sendToView()
	return ask(&tui.Terminal{Out: seized.Out, Keys: k.keys, Resized: seized.Resized, Size: c.Terminal.Size()})
}

// stuckWait bounds a write to a terminal that may have stopped reading.
const stuckWait = 2 * time.Second

func (s *stay) print(text string) {
	written := make(chan struct{})
	go func() {
		defer close(written)
		_, _ = io.WriteString(s.terminal.Out, text) // a terminal that has gone needs no tidying
	}()
	select {
	case <-written:
	case <-time.After(stuckWait):
	}
}

func (s *stay) say(format string, args ...any) {
	s.print("\r\x1b[J[" + tui.Safe(fmt.Sprintf(format, args...)) + "]\r\n")
}

func describe(session api.Session) string {
	if session.Name == nil {
		return "session " + session.Ref
	}
	return fmt.Sprintf("session %s (%s)", session.Label(), session.ID)
}

// visit shows the current session, and gives the one to go on to, if any.
func (s *stay) visit(ctx context.Context) (*api.Session, error) {
	verb := "attached to"
	if s.ReadOnly {
		verb = "viewing"
	}
	greeting := fmt.Sprintf("lake: %s %s. %s d detaches, %[3]s ? helps", verb, describe(s.current), s.Prefix)
	s.say("%s", greeting)
	attachment, err := s.Service.Attach(ctx, api.AttachRequest{
		Session: s.current.Ref, Size: s.terminal.Size, ReadOnly: s.ReadOnly,
		AgentSocket: s.Console.Getenv("SSH_AUTH_SOCK"), Window: s.window,
	})
	if err != nil {
		return nil, err
	}
	v := &visit{stay: s, attachment: attachment, display: newDisplay(s.terminal.Out, attachment)}
	v.notify(cmp.Or(s.Notice, greeting))
	s.Notice = ""
	s.keyboard.sendTo(attachment)

	end := v.run(ctx)
	s.keyboard.sendTo(nil)
	s.print(v.display.finish() + "\r\n")
	switch {
	case end.next != nil:
	case end.exit != nil:
		s.say("%s exited with status %s", describe(s.current), tui.Or(end.exit.ExitCode))
	case end.broken && ctx.Err() == nil:
		return nil, api.Errorf(api.CodeUnavailable, "lost %s: its holder or its host has gone. See what is left with: lake --status", describe(s.current))
	default:
		s.say("detached from %s. Return with: %s", describe(s.current), s.Return(s.current))
	}
	return end.next, nil
}

func (s *stay) liveSessions(ctx context.Context) ([]api.Session, error) {
	status, err := s.Service.Status(ctx, api.StatusRequest{})
	return Live(status.Sessions), err
}

// Live keeps the sessions that can be attached to.
func Live(sessions []api.Session) (live []api.Session) {
	for _, session := range sessions {
		if session.Reconnectable && !session.Stale {
			live = append(live, session)
		}
	}
	return live
}

// pick gives nil if the person chose nothing, or the session that they are in.
func (s *stay) pick(ctx context.Context) (*api.Session, error) {
	sessions, err := s.liveSessions(ctx)
	if err != nil {
		return nil, err
	}
	picker := tui.Picker{MayCreate: s.Create != nil, Navigator: tui.Navigator{
		Sessions: sessions, Selected: s.current.Ref, Colour: s.Console.Colour(), Home: s.Console.Home(),
	}}
	s.keyboard.sendToView()
	choice := picker.Run(ctx, &s.terminal)
	s.keyboard.sendTo(nil)
	if choice.New {
		return s.create(ctx)
	}
	return s.find(ctx, choice.Session)
}

func (s *stay) create(ctx context.Context) (*api.Session, error) {
	if s.Create == nil {
		return nil, api.Errorf(api.CodeDenied, "no session can be made from here")
	}
	session, err := s.Create(ctx, s.current.Ref)
	if err != nil {
		return nil, err
	}
	return &session, nil
}

func (s *stay) find(ctx context.Context, id string) (*api.Session, error) {
	if id == "" || id == s.current.Ref {
		return nil, nil
	}
	session, err := s.Service.Get(ctx, api.SessionRef{Session: id})
	if err != nil {
		return nil, err
	}
	if !session.Reconnectable {
		return nil, api.Errorf(api.CodeEnded, "%s has ended", describe(session))
	}
	return &session, nil
}
