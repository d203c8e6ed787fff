package cli

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/lake-terminal/lake/cmd/lake/internal/attach"
	"github.com/lake-terminal/lake/pty"
	"github.com/lake-terminal/lake/transport/api"
)

// interactive reports whether a new session should be attached to.
func (a *app) interactive() bool { return a.Terminal != nil && !a.line.has("--json") }

// attachOrCreate is lake with no action: the words are a session or a command.
func (a *app) attachOrCreate(ctx context.Context) error {
	line := &a.line
	if a.login != nil && len(line.words) == 0 && len(line.options) == 0 {
		return a.arrive(ctx)
	}
	session, err := a.namedSession(ctx)
	switch {
	case err != nil:
		return err
	case session != nil && line.has("--json"):
		return printJSON(a, *session, "  ")
	case session != nil:
		return a.attach(ctx, session, false)
	case a.login != nil && a.Terminal == nil && len(line.words) > 0:
		return api.Errorf(api.CodeDenied, "this port serves Lake's sessions, and %.40q is not one. To run a command, use: SESSION --exec CMD, or --new CMD", line.words[0])
	}
	req, err := a.createRequest()
	req.Ensure = req.Name != ""
	return a.create(ctx, req, err, a.interactive())
}

// namedSession gives the session that the words mean, or nil if they are a command.
func (a *app) namedSession(ctx context.Context) (*api.Session, error) {
	line := &a.line
	words := line.words
	if line.literal || len(words) == 0 {
		return nil, nil
	}
	if line.has("--name") {
		return nil, nil
	}
	session, err := a.service.Get(ctx, api.SessionRef{Session: words[0]})
	host, _ := api.SplitRef(words[0])
	live := err == nil && session.State.Live()
	switch {
	case line.session != "":
		return &session, err
	case len(words) > 1:
		return nil, a.mistypedFlag(live)
	case live, api.IsSessionID(words[0]), host != "" && !a.isProgram(words[0]), err != nil && api.CodeOf(err) != api.CodeNotFound:
		return &session, err
	}
	return nil, nil
}

// mistypedFlag keeps `lake build --exce make` from becoming a command.
func (a *app) mistypedFlag(isSession bool) error {
	word, next := a.line.words[0], a.line.words[1]
	if !strings.HasPrefix(next, "-") {
		return nil
	}
	table := flags()
	near, program := nearestFlag(next, table), a.isProgram(word)
	switch {
	case program && (!isSession || !near.session), !isSession && !near.session:
		return nil
	case near.name == next:
		return usagef("%s goes before the word %q. See what it takes with: lake --help %s", next, word, near.group)
	}
	return unknownFlag(next, table)
}

// arrive is a login over SSH with no command.
func (a *app) arrive(ctx context.Context) error {
	if a.Terminal == nil {
		return a.errNoTerminal()
	}
	sessions, err := a.service.List(ctx, api.ListRequest{})
	switch live := attach.Live(sessions); {
	case err != nil:
		return err
	case len(live) == 1:
		return a.attach(ctx, &live[0], false)
	case len(live) > 1:
		return a.attach(ctx, nil, false)
	case !a.mayCreate():
		return errors.New("there is no live session that this key can reach, and it may not start one. Ask the node's owner")
	}
	req, err := a.createRequest()
	return a.create(ctx, req, err, true)
}

func (a *app) mayCreate() bool { return a.login == nil || !a.login.ReadOnly && a.login.Session == "" }

func (a *app) errNoTerminal() error {
	if a.login != nil {
		return errors.New("attaching needs a terminal. Add -t to ssh, or give a command such as --list")
	}
	return errors.New("attaching needs a terminal. From a script, use --exec, --send or --output")
}

func (a *app) view(ctx context.Context) error {
	session, err := a.service.Get(ctx, a.ref())
	if err != nil {
		return err
	}
	return a.attach(ctx, &session, true)
}

// attach goes to a session, or with nil to the picker.
func (a *app) attach(ctx context.Context, session *api.Session, readOnly bool) error {
	if session != nil && session.NoTerminal() != nil {
		return session.NoTerminal()
	}
	if session != nil && !session.State.Live() {
		return api.Errorf(api.CodeEnded, "session %q has ended (%s). Start a new shell in its place with: lake %s --resume", session.Label(), session.State, session.Ref)
	}
	if a.Terminal == nil {
		return a.errNoTerminal()
	}
	if a.fault != nil && a.line.action.group == "" {
		a.say("%v", a.fault)
	}
	opts := attach.Options{Service: a.service, Console: a.Console, Session: session, ReadOnly: readOnly, Prefix: a.prefix, Notice: a.notice}
	if a.login != nil {
		opts.ReadOnly = readOnly || a.login.ReadOnly
		opts.Return = func(s api.Session) string { return "ssh -t … " + s.Label() }
	} else {
		if switched, err := a.switchTo(ctx, *session, readOnly); switched || err != nil {
			return err
		}
		opts.Return, opts.Pager = func(s api.Session) string { return "lake " + s.Label() }, a.Getenv("PAGER")
		var stop func()
		ctx, stop = signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT)
		defer stop()
	}
	if !opts.ReadOnly && a.mayCreate() {
		opts.Create = a.createBeside
	}
	if err := attach.Run(ctx, opts); err != nil || ctx.Err() == nil {
		return err
	}
	return exitStatus(statusFailure)
}

// switchTo moves the terminal that shows this process's session to another, so
// that sessions never nest by accident. It reports whether this process is in one.
func (a *app) switchTo(ctx context.Context, target api.Session, readOnly bool) (bool, error) {
	inside := a.Getenv("LAKE_SESSION_ID")
	if inside == "" || readOnly && inside != target.ID {
		return false, nil
	}
	err := a.node.Switch(ctx, inside, pty.DeviceOf(os.Stdin), target.Ref)
	switch {
	case api.CodeOf(err) == api.CodeNotFound:
		return false, nil // the variable was only inherited
	case inside == target.ID:
		return true, api.Errorf(api.CodeConflict, "this is session %s already. Pick another with %s s", target.Label(), a.prefix)
	}
	return true, err
}
