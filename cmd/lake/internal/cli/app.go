// Package cli is Lake's command line, for this process and for logins over SSH.
package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/lake-terminal/lake/cmd/lake/internal/console"
	"github.com/lake-terminal/lake/cmd/lake/internal/tui"
	"github.com/lake-terminal/lake/hub/lake/wiring"
	"github.com/lake-terminal/lake/node/config"
	"github.com/lake-terminal/lake/node/home"
	"github.com/lake-terminal/lake/pty/holder"
	"github.com/lake-terminal/lake/pty/keys"
	"github.com/lake-terminal/lake/transport/api"
)

// Exit statuses, beside a command's own.
const (
	statusFailure     = 1
	statusUsage       = 2
	statusTimeout     = 124
	statusExecFailure = 125
	statusInterrupted = 130
)

// exitStatus ends a run with this status and nothing more to say.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

// app is one run of the command line.
type app struct {
	*console.Console
	line    commandLine
	service api.Service
	// node is nil over SSH, and login is nil otherwise.
	node   *wiring.Client
	login  *wiring.Login
	prefix keys.Key
	// notice is shown again once attached, since the session is painted over what was said.
	notice string
	// fault is what is wrong with a config file.
	fault error
	// unseen is set for a --run that nobody watches.
	unseen bool
}

// Main runs lake with these arguments, and gives its exit status.
func Main(args []string) int {
	a := &app{Console: console.Local()}
	switch {
	case len(args) > 0 && args[0] == holder.Mode:
		return a.report(holder.Main(args[1:]), args)
	case len(args) > 0 && args[0] == "--hook":
		return a.hookMain(args[1:])
	case len(args) > 0 && args[0] == holder.NodeMode:
		return serveDetached()
	case len(args) > 0 && args[0] == shellEventMode:
		shellEvent(args[1:], a.In)
		return 0
	case len(args) > 0 && args[0] == completeMode:
		a.complete(context.Background(), args[1:])
		return 0
	case len(args) > 1 && args[0] == unseenMode:
		a.line.rest, a.unseen = args[1:], true
		return a.report(a.runObserved(context.Background()), args)
	}
	return a.report(a.run(context.Background(), args), args)
}

// report says what went wrong in one line, and gives the status for it.
func (a *app) report(err error, args []string) int {
	if err == nil {
		return 0
	}
	if status, ok := errors.AsType[exitStatus](err); ok {
		return int(status)
	}
	a.say("%v", err)
	switch {
	case a.line.action.name == "--exec", a.line.action.name == "--run", a.line.action.name == "--join" && len(a.line.words) > 0,
		a.line.action.run == nil && slices.Contains(args, "--exec"):
		return statusExecFailure
	case api.CodeOf(err) == api.CodeInvalid:
		return statusUsage
	}
	return statusFailure
}

// say writes one line that is not data.
func (a *app) say(format string, args ...any) {
	_, _ = fmt.Fprintln(a.Err, "lake: "+tui.Safe(fmt.Sprintf(format, args...)))
}

func (a *app) run(ctx context.Context, args []string) error {
	var err error
	a.line, err = parse(args, true)
	// `lake claude --resume` has the form of a session's command, but may be a program's.
	if word := a.line.session; word != "" && a.Terminal != nil && a.isProgram(word) {
		if asCommand, fault := parse(args, false); fault == nil && asCommand.session == "" {
			if err := a.connect(ctx); err != nil {
				return err
			}
			if _, missing := a.service.Get(ctx, api.SessionRef{Session: word}); api.CodeOf(missing) == api.CodeNotFound {
				a.line, err = asCommand, nil
				a.line.literal = true
			}
		}
	}
	if err != nil {
		return err
	}
	action := a.line.action
	if a.login != nil && action.local {
		return api.Errorf(api.CodeDenied, "%s is not served over SSH. Run it on that machine", action.name)
	}
	if !action.offline {
		if err := a.connect(ctx); err != nil {
			return err
		}
		if a.fault = a.configure(); a.fault != nil && !action.rescue {
			return a.fault
		}
		// An attach may turn out to need a new session, and then says it itself.
		if a.fault != nil && action.group != "" {
			a.say("%v", a.fault)
		}
	}
	return action.run(a, ctx)
}

func (a *app) isProgram(word string) bool {
	_, err := exec.LookPath(word)
	return err == nil
}

// configure reads the config files. A fault in one stops everything but the ways
// to reach and end sessions.
func (a *app) configure() error {
	a.prefix = keys.Key{Rune: '\\', Mods: keys.Ctrl}
	dir, err := home.Dir("")
	if err != nil {
		return err
	}
	_, privacyFault := config.LoadPrivacy(dir)
	settings, err := config.Load(dir)
	if err == nil {
		var key keys.Key
		if key, err = prefixKey(settings.Prefix, dir); err == nil {
			a.prefix = key
		}
	}
	if err = cmp.Or(privacyFault, err); err != nil {
		return errors.New(err.Error()) // without its code, since it is no fault of usage
	}
	return nil
}

func loadSettings() (config.Config, error) {
	dir, err := home.Dir("")
	if err != nil {
		return config.Config{}, err
	}
	return config.Load(dir)
}

func prefixKey(name, dir string) (keys.Key, error) {
	key, err := keys.Parse(name)
	if err == nil && key.Rune != 0 && key.Mods&(keys.Ctrl|keys.Alt) == 0 && key.Rune != '`' {
		err = fmt.Errorf("%q is needed for typing. Choose a key with Ctrl or Alt, such as C-b", name)
	}
	if err != nil {
		return key, fmt.Errorf(`"prefix" in %s/config.jsonc: %w`, dir, err)
	}
	return key, nil
}

func nodeOptions() (wiring.Options, error) {
	executable, err := os.Executable()
	if err != nil {
		return wiring.Options{}, fmt.Errorf("cannot find Lake's own binary: %w", err)
	}
	return wiring.Options{Executable: executable, Upgrade: true}, nil
}

func (a *app) connect(ctx context.Context) error {
	if a.service != nil {
		return nil
	}
	opts, err := nodeOptions()
	if err != nil {
		return err
	}
	if !a.line.has("--local-only") && a.line.action.name != "--stdio" {
		opts.Surroundings = a.surroundings()
	}
	if a.node, err = wiring.Connect(ctx, opts); err != nil {
		return err
	}
	if a.service = a.node; a.node.Greeting != "" && a.line.action.name != "--resume-all" {
		a.say("%s", a.node.Greeting)
		a.notice = "lake: " + a.node.Greeting
	}
	return nil
}

func (a *app) surroundings() wiring.Surroundings {
	s := wiring.Surroundings{Bus: a.Getenv("DBUS_SESSION_BUS_ADDRESS"), Person: a.OutIsTerminal}
	for _, name := range []string{"DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY", "TERMINAL"} {
		if value := a.Getenv(name); value != "" {
			s.Display = append(s.Display, name+"="+value)
		}
	}
	// Inside a session the variable is a link, which goes when the session does.
	if socket := a.Getenv("SSH_AUTH_SOCK"); socket != "" {
		s.AgentSocket, _ = filepath.EvalSymlinks(socket)
	}
	return s
}

// show prints a result as JSON if that was asked for, and otherwise for people.
func show[T any](a *app, value T, err error, forPeople func(T) error) error {
	switch {
	case err != nil:
		return err
	case a.line.has("--json"):
		return printJSON(a, value, "  ")
	}
	return forPeople(value)
}

func printJSON[T any](a *app, value T, indent string) error {
	encoder := json.NewEncoder(a.Out)
	encoder.SetEscapeHTML(false)
	if a.OutIsTerminal {
		encoder.SetIndent("", indent)
	}
	return encoder.Encode(value)
}

func (a *app) printf(format string, args ...any) error {
	_, err := fmt.Fprintf(a.Out, format, args...)
	return err
}
