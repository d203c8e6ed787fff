package holder

import (
	"context"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/lake-terminal/lake/pty"
	"github.com/lake-terminal/lake/pty/environ"
	"github.com/lake-terminal/lake/pty/proctree"
	"github.com/lake-terminal/lake/pty/screen"
	"github.com/lake-terminal/lake/pty/shell"
	"github.com/lake-terminal/lake/transport"
	"github.com/lake-terminal/lake/transport/api"
)

// session is everything that a holder holds. Each part is declared in the file
// that works on it. Unexported methods expect mu to be held, unless they say
// that they take it.
type session struct {
	id         string
	door       door
	shell      *shell.Integration
	home       string
	spared     []proctree.Signature
	scrollback int
	// sending lets one send at a time type its whole message.
	sending chan struct{}

	mu sync.Mutex
	// changed is signalled after anything that await may be waiting for.
	changed  sync.Cond
	terminal pty.Terminal
	// shared is the terminal again, if it is one that others show too.
	shared  pty.Shared
	keeper  proctree.ID
	screen  *screen.Screen
	state   State
	started time.Time
	// turnAt is when the agent inside last changed state.
	turnAt  time.Time
	lastOut time.Time
	ending  *ending

	prompt   promptState
	commands commands
	typing   typing
	input    inputQueue
	recent   recentOutput
	execs    execs
	clients  clients
	queries  queries
	agent    agentLink
	observer observer
	glances  glances
	journal  journal
}

// open starts the shell and opens the socket.
func open(spec Spec) (*session, error) {
	s := &session{
		id: spec.Session.ID, shell: shell.New(spec.Session.Shell, spec.Dir), home: environ.List(spec.Env).Home(), spared: spec.Spared, scrollback: spec.Scrollback,
		sending: make(chan struct{}, 1), started: time.Now(),
		state: State{Session: spec.Session, BootID: proctree.BootID(), Port: environ.List(spec.Env).Get("PORT"), Key: spec.Key},
	}
	s.changed.L = &s.mu
	s.journal.node = spec.Node
	s.door.dir = spec.Dir
	s.door.server = &transport.Server{Routes: append(transport.TerminalRoutes(s),
		opLink.HandleStream(s.Link), opEnd.Handle(s.End), opRename.Handle(s.Rename), opSwitch.Handle(s.Switch), opGlance.Handle(s.Glance))}

	// Requests wait here until there is a terminal. After a failure they wait
	// until the process exits.
	s.mu.Lock()
	if err := s.door.open(); err != nil {
		return nil, err
	}
	if err := s.startShell(spec); err != nil {
		return nil, err
	}
	defer s.mu.Unlock()

	s.record(Record{Attribution: spec.Attribution, Event: s.event(api.EventSessionCreated, api.EventData{
		Name: valueOf(spec.Session.Name), Cwd: spec.Session.Cwd, Shell: spec.Session.Shell, By: spec.By, Agent: spec.Session.Agent,
	})})
	s.reviveNodeAfter(handover)
	if !spec.Command.IsZero() {
		s.runFirst(spec.Command, origin{spec.By, spec.Attribution})
	}
	return s, nil
}

func (s *session) startShell(spec Spec) error {
	env := s.agent.install(spec.Dir, environ.List(spec.Env))
	s.shell.Bare = spec.Bare
	args, env, err := s.shell.Launch(spec.Session.Shell, spec.Login, env)
	if err != nil {
		return err
	}
	start := pty.Start
	if spec.Tmux != "" {
		self := []string{spec.Node.Executable, Mode, s.id}
		start = pty.Tmux{
			Path: spec.Tmux, Env: environ.List(spec.Env).Without("LAKE_SESSION_ID", "LAKE_PROMPT", "PORT"), Session: "lake-" + s.id, Dir: spec.Dir,
			Pane: append(self[:3:3], PaneMode), Pipe: append(self[:3:3], pipeMode),
		}.Start
	}
	s.terminal, err = start(pty.Program{
		Path: spec.Session.Shell, Args: args, Env: env, Dir: spec.Session.Cwd, Umask: spec.Umask, Size: spec.Session.Size,
	})
	if err != nil {
		return err
	}
	s.observer.shellArgs = args
	s.state.Shell, _ = proctree.Identify(s.terminal.PID())
	s.state.Holder, _ = proctree.Identify(os.Getpid())
	s.keeper, _ = proctree.Identify(s.terminal.Keeper())
	s.shared, _ = s.terminal.(pty.Shared)
	if s.shell.Dialect == shell.Other {
		s.prompt.phase = phaseUnmarked
	}
	s.newScreen()
	s.show([]byte(strings.ReplaceAll(spec.Preface, "\n", "\r\n")))
	return nil
}

// run takes the lock as it needs it, and returns when the holder may exit.
func (s *session) run() {
	buf := make([]byte, 64<<10)
	for {
		n, err := s.terminal.Read(buf)
		if err != nil {
			break
		}
		s.mu.Lock()
		s.followSize()
		s.consume(buf[:n])
		s.pace()
		s.mu.Unlock()
	}
	s.finish(s.terminal.Wait())
}

// consume takes the program's output to the screen, the clients and the exec
// that it belongs to, and acts on the marks and queries in it.
func (s *session) consume(output []byte) {
	s.lastOut = time.Now()
	s.liftNotices(len(output))
	for len(output) > 0 {
		var step screen.Step
		step, output = s.next(output)
		if len(step.Pass) > 0 {
			s.broadcast(step.Pass)
			s.recent.add(step.Pass)
			s.execs.running.capture(step.Pass)
		}
		if step.Query != nil && s.shared == nil {
			s.ask(step.Query)
		}
		if mark, ok := shell.ParseMark(step.Mark); ok {
			s.onMark(mark)
		}
	}
	s.drawNotices()
	s.noticeOutput()
	s.glanceSoon()
	s.changed.Broadcast()
}

// next is the screen's Next. Should output ever find a bug there, that costs the
// session its picture and not its life.
func (s *session) next(output []byte) (step screen.Step, rest []byte) {
	defer func() {
		if recover() != nil {
			s.newScreen()
			step, rest = screen.Step{Pass: output}, nil
		}
	}()
	return s.screen.Next(output)
}

func (s *session) newScreen() {
	size := s.state.Session.Size
	s.screen = screen.New(screen.Options{Cols: size.Cols, Rows: size.Rows, Scrollback: s.scrollback, MarkPrefix: s.shell.MarkPrefix()})
}

// show puts Lake's own bytes on the screen and before the clients.
func (s *session) show(p []byte) {
	_, _ = s.screen.Write(p) // cannot fail
	s.broadcast(p)
}

func (s *session) ended() bool { return s.state.Session.EndedAt != nil }

func (s *session) errEnded() error {
	label := s.state.Session.Label()
	return api.Errorf(api.CodeEnded, "session %q has ended. Start a new shell in its place with: lake %s --resume", label, label)
}

// await waits until check is done or the context ends. Check runs after each
// change, and after the time that it asks for, if it asks.
func (s *session) await(ctx context.Context, check func() (done bool, recheck time.Duration)) error {
	wake := func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.changed.Broadcast()
	}
	defer context.AfterFunc(ctx, wake)()
	timer := time.AfterFunc(time.Hour, wake)
	defer timer.Stop()
	for {
		done, recheck := check()
		if done {
			return nil
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		if timer.Stop(); recheck > 0 {
			timer.Reset(recheck)
		}
		s.changed.Wait()
	}
}

// awaitUpTo waits until done, and reports whether that came within limit.
func (s *session) awaitUpTo(ctx context.Context, limit time.Duration, done func() bool) bool {
	deadline := time.Now().Add(limit)
	met := false
	_ = s.await(ctx, func() (bool, time.Duration) {
		met = done()
		left := time.Until(deadline)
		return met || left <= 0, left
	})
	return met
}

// after runs do with the lock held, once the delay has passed.
func (s *session) after(delay time.Duration, do func()) *time.Timer {
	return time.AfterFunc(delay, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		do()
	})
}

// unlocked runs something slow without holding up the terminal.
func (s *session) unlocked(do func()) {
	s.mu.Unlock()
	defer s.mu.Lock()
	do()
}

// Rename serves opRename.
func (s *session) Rename(ctx context.Context, req api.RenameRequest) (State, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ended() {
		return State{}, s.errEnded()
	}
	s.state.Session.Name = &req.Name
	s.record(Record{Event: s.event(api.EventSessionRenamed, api.EventData{Name: req.Name, By: transport.Caller(ctx).Who})})
	s.awaitCommit(ctx)
	return s.snapshot(), nil
}

// withTimeout bounds a request that has a time-out in milliseconds.
func withTimeout(ctx context.Context, milliseconds int64) (context.Context, context.CancelFunc) {
	const longest = int64(100 * 365 * 24 * time.Hour / time.Millisecond)
	if milliseconds <= 0 {
		return context.WithCancel(ctx)
	}
	return context.WithTimeout(ctx, time.Duration(min(milliseconds, longest))*time.Millisecond)
}

func valueOf(text *string) string {
	if text == nil {
		return ""
	}
	return *text
}

// now is the time as it is stored.
func now() time.Time { return time.Now().UTC().Truncate(time.Millisecond) }
