package cli

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/lake-terminal/lake/cmd/lake/internal/console"
	"github.com/lake-terminal/lake/hub/lake/wiring"
	"github.com/lake-terminal/lake/node"
	"github.com/lake-terminal/lake/pty/detach"
	"github.com/lake-terminal/lake/pty/proctree"
	"github.com/lake-terminal/lake/pty/shell"
	"github.com/lake-terminal/lake/transport/api"
)

// unseenMode is --run in the background. It prints the session's id, and nothing else.
const unseenMode = "--run-unseen"

func argumentsOf(line api.CommandLine) []string {
	if line.Args == nil {
		return console.ShellFor(line.Text)
	}
	return line.Args
}

// runObserved runs the program even when Lake cannot record it.
func (a *app) runObserved(ctx context.Context) error {
	line := command(a.line.rest)
	args := argumentsOf(line)
	cmd := exec.Command(args[0], args[1:]...)
	if !a.unseen {
		cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	}
	if err := a.connect(ctx); err != nil {
		a.say("this run will not be recorded: %v", err)
	}
	who := a.caller(ctx)
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGQUIT, syscall.SIGTERM, syscall.SIGHUP)
	if err := cmd.Start(); err != nil {
		a.say("cannot run %q: %v. Check its name and PATH", args[0], errors.Unwrap(err))
		return exitStatus(statusExecFailure)
	}
	go func() {
		for received := range signals {
			// A terminal sends its own keys' signals to the program too.
			if a.Terminal == nil || received == syscall.SIGTERM || received == syscall.SIGHUP {
				_ = cmd.Process.Signal(received)
			}
		}
	}()

	program, _ := proctree.Identify(cmd.Process.Pid)
	self, _ := proctree.Identify(os.Getpid())
	cwd, _ := os.Getwd()
	report := func(call api.ShellCall) {
		if call.Text = shell.Posix.Text(line); who == nil {
			return
		}
		err := wiring.Report(ctx, wiring.Options{}, api.Observation{
			Kind: api.ObservedRun, Time: time.Now().UTC(), Attribution: *who, Cwd: cwd, Calls: []api.ShellCall{call},
			Observer: api.ProcessID(program), Wrapper: api.ProcessID(self),
		})
		if err != nil {
			a.say("this run was not recorded: %v", err)
		}
	}
	report(api.ShellCall{Phase: api.CallStarted})
	if a.unseen {
		_ = a.printf("%s\n", node.ProcessSession(proctree.BootID(), api.ProcessID(program)))
	}
	_ = cmd.Wait() // the status is in its state
	status := console.Status(cmd.ProcessState)
	report(api.ShellCall{Phase: api.CallFinished, ExitCode: &status})
	return exitStatus(status)
}

// withoutTerminal stands in for a session that failed for want of a pseudo-terminal.
func (a *app) withoutTerminal(ctx context.Context, req api.CreateRequest, cause error, foreground bool) error {
	failure, ok := errors.AsType[*api.Error](cause)
	if !ok || failure.Detail != api.DetailNoPTY || a.login != nil || !wiring.IsLocal(req.Host) || a.line.session != "" || req.Ensure {
		return cause
	}
	if a.line.rest = a.line.words; len(a.line.rest) == 0 {
		a.line.rest = []string{shell.Posix.Quote(cmp.Or(req.Shell, a.Getenv("SHELL"), "sh"))}
	}
	if !foreground && req.Command.IsZero() || os.Chdir(req.Cwd) != nil {
		return cause
	}
	const fallback = "no pseudo-terminal is to be had, so this is a process-only session: it cannot be attached to, and "
	if foreground {
		a.say(fallback + "it ends with this terminal")
		return a.runObserved(ctx)
	}
	a.say(fallback + "its output is not kept")
	id, err := startUnseen(req.Cwd, a.line.rest)
	if err != nil {
		return err
	}
	session, err := a.service.Get(ctx, api.SessionRef{Session: id})
	return show(a, session, err, func(api.Session) error { return a.printf("%s\n", id) })
}

func startUnseen(dir string, words []string) (id string, err error) {
	opts, err := nodeOptions()
	if err != nil {
		return "", err
	}
	cmd := detach.Command(opts.Executable, os.Environ(), append([]string{unseenMode}, words...)...)
	cmd.Dir = dir
	output, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err == nil {
		id, err = bufio.NewReader(output).ReadString('\n')
	}
	if err != nil {
		return "", fmt.Errorf("cannot run %q. See why with: lake --run CMD", words[0])
	}
	return strings.TrimSpace(id), nil
}
