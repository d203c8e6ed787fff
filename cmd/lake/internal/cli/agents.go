package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
	"time"

	"github.com/lake-terminal/lake/cmd/lake/internal/console"
	"github.com/lake-terminal/lake/cmd/lake/internal/tui"
	"github.com/lake-terminal/lake/hub/lake"
	"github.com/lake-terminal/lake/pty/proctree"
	"github.com/lake-terminal/lake/pty/shell"
	"github.com/lake-terminal/lake/transport/api"
)

const groupAgents = "agents"

func agentFlags() []flag {
	return inGroup(groupAgents,
		flag{name: "--agent", run: (*app).ensure, options: createOptions(), local: true,
			help: "print the id of the calling agent's own session, starting it if need be; so does --ensure with no name"},
		flag{name: "--run", value: "CMD...", arity: theRest, run: (*app).runObserved, local: true, offline: true,
			help: "run in the foreground, as a session that Lake only observes"},
		flag{name: "--hook", value: "PROVIDER", arity: oneValue, local: true, offline: true,
			run: func(a *app, _ context.Context) error {
				return exitStatus(a.hookMain([]string{a.line.options["--hook"]}))
			},
			help: "take one payload of an agent's hook on stdin"},
		flag{name: "--mcp", run: (*app).mcp, local: true, options: []string{"--read-only"},
			help: "serve MCP tools on stdin and stdout; with --read-only, just those that read"},
	)
}

// wordActions are named by words, and not by a flag.
func wordActions() []flag {
	return inGroup(groupAgents,
		flag{name: "explain", arity: operands, run: (*app).explain},
		flag{name: "test integration", arity: operands, run: (*app).qualify, options: []string{"--timeout"}, local: true, offline: true},
	)
}

// caller is who runs this command. Over SSH there is no evidence.
func (a *app) caller(ctx context.Context) *api.Attribution {
	if a.node == nil {
		return nil
	}
	return new(a.node.Caller(ctx, nil))
}

func (a *app) explain(ctx context.Context) error {
	words := a.line.rest
	if len(words) != 1 {
		return usagef("explain takes one session, or a command's id from lake --history --json. Write: lake explain ID")
	}
	explanation, err := a.service.Explain(ctx, api.ExplainRequest{ID: words[0]})
	return show(a, explanation, err, func(e api.Explanation) error {
		subject := "Session " + e.SessionID
		if e.CommandID != nil {
			subject = "Command " + *e.CommandID + ", in session " + e.SessionID
		}
		return a.printf("%s\n%s", subject, a.describeAttribution(e.Attribution))
	})
}

func (a *app) describeAttribution(who api.Attribution) string {
	verdict := string(who.Initiator)
	if agent := who.Agent; agent != nil {
		verdict = fmt.Sprintf("%s, conversation %s, surface %s", agent.Provider, tui.Or(agent.Session), tui.Or(agent.Surface))
	}
	text := fmt.Sprintf("By:   %s\nWhy:  %s\n", tui.Safe(verdict), tui.Safe(who.Reason))
	if len(who.Evidence) == 0 {
		return text
	}
	t := table{header: []string{"", "KIND", "POINTS TO", "AGE", "EVIDENCE"}}
	for _, e := range who.Evidence {
		t.add(toneGood, map[bool]string{true: "won"}[e.Won], e.Kind, e.Provider, tui.Span(time.Since(e.ObservedAt)), e.Detail)
	}
	return text + "\n" + a.render(t)
}

func argumentsOf(line api.CommandLine) []string {
	if line.Args == nil {
		return []string{"/bin/sh", "-c", line.Text}
	}
	return line.Args
}

// runObserved runs the program even when Lake cannot record it.
func (a *app) runObserved(ctx context.Context) error {
	line := command(a.line.rest)
	args := argumentsOf(line)
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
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
		err := lake.Report(ctx, lake.Options{}, api.Observation{
			Kind: api.ObservedRun, Time: time.Now().UTC(), Attribution: *who, Cwd: cwd, Calls: []api.ShellCall{call},
			Observer: api.ProcessID(program), Wrapper: api.ProcessID(self),
		})
		if err != nil {
			a.say("this run was not recorded: %v", err)
		}
	}
	report(api.ShellCall{Phase: api.CallStarted})
	_ = cmd.Wait() // the status is in its state
	status := console.Status(cmd.ProcessState)
	report(api.ShellCall{Phase: api.CallFinished, ExitCode: &status})
	return exitStatus(status)
}
