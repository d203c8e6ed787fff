package cli

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"math"
	"strings"
	"time"

	"github.com/lake-terminal/lake/pty/screen"
	"github.com/lake-terminal/lake/transport/api"
)

func (a *app) exec(ctx context.Context) error {
	line := &a.line
	timeout, err := line.timeoutMS()
	if err != nil {
		return err
	}
	req := api.ExecRequest{
		Session: line.session, Command: command(line.rest), RequestID: rand.Text(), TimeoutMS: timeout,
		Pipe: line.has("--pipe"), Raw: line.has("--raw"), Attribution: a.caller(ctx),
	}
	var streams api.ExecIO
	switch {
	case line.has("--json"):
	case req.Pipe:
		streams = api.ExecIO{Stdin: a.In, Stdout: a.Raw, Stderr: a.Err}
	case a.Colour() || a.OutIsTerminal && req.Raw:
		// The command may leave the terminal in any mode, as one that times out does.
		var modes screen.Tracker
		defer func() { _, _ = a.Raw.Write(modes.Undo()) }()
		req.Raw, streams.Stdout = true, io.MultiWriter(a.Raw, &modes)
	default:
		streams.Stdout = a.Out
	}
	ctx, leave := context.WithCancel(ctx)
	defer leave()
	if !req.Pipe || a.login == nil || a.Terminal == nil {
		streams.Interrupt = passInterrupts(ctx, a.Interrupts(), leave)
	}

	result, err := a.service.Exec(ctx, req, streams)
	if errors.Is(err, context.Canceled) {
		a.say("left the command running in session %s. See it with: lake %[1]s", line.session)
		return exitStatus(statusInterrupted)
	}
	if err := show(a, result, err, func(api.ExecResult) error { return nil }); err != nil {
		return err
	}
	if result.Truncated && streams.Stdout != nil {
		a.say("some output was missed while the connection was down. See it with: lake %s --output", line.session)
	}
	switch {
	case result.State == api.CommandRunning:
		a.say("the command is still running in session %s after %s. Wait with: lake %[1]s --wait exit", line.session, line.options["--timeout"])
		return exitStatus(statusTimeout)
	case result.ExitCode == nil:
		return errors.New("the command's end was not seen, because its session was ended or its shell replaced. See: lake --list")
	}
	return exitStatus(*result.ExitCode)
}

// passInterrupts passes each Ctrl-C on, but takes three in quick succession as a
// wish to leave a command that ignores them.
func passInterrupts(ctx context.Context, pressed <-chan struct{}, leave func()) <-chan struct{} {
	const insistent, within = 3, time.Second
	passed := make(chan struct{}, insistent)
	go func() {
		for count, last := 0, (time.Time{}); count < insistent; count, last = count+1, time.Now() {
			select {
			case <-pressed:
			case <-ctx.Done():
				return
			}
			if time.Since(last) > within {
				count = 0
			}
			if len(passed) < cap(passed) {
				passed <- struct{}{}
			}
		}
		leave()
	}()
	return passed
}

func (a *app) send(ctx context.Context) error {
	req := api.SendRequest{Session: a.line.session, Text: []byte(strings.Join(a.line.rest, " ")), Enter: !a.line.has("--no-enter")}
	if string(req.Text) == "-" {
		var err error
		// One byte past the limit is enough to have the text refused.
		if req.Text, err = io.ReadAll(io.LimitReader(a.In, api.MaxSendBytes+1)); err != nil {
			return err
		}
		if req.Enter && len(req.Text) <= api.MaxSendBytes {
			req.Text = bytes.TrimSuffix(bytes.TrimSuffix(req.Text, []byte("\n")), []byte("\r"))
		}
	}
	return a.typeIn(ctx, req)
}

func (a *app) sendKeys(ctx context.Context) error {
	return a.typeIn(ctx, api.SendRequest{Session: a.line.session, Keys: a.line.rest})
}

func (a *app) typeIn(ctx context.Context, req api.SendRequest) error {
	req.Attribution, req.IfWaiting = a.caller(ctx), a.line.options["--if-waiting"]
	sent, err := a.service.Send(ctx, req)
	return show(a, sent, err, func(api.Sent) error { return nil })
}

func (a *app) output(ctx context.Context) error {
	lines, err := a.line.count("--lines", math.MaxInt32)
	if err != nil {
		return err
	}
	output, err := a.service.Output(ctx, api.OutputRequest{
		Session: a.line.session, Lines: lines, Screen: a.line.has("--screen"), Raw: a.line.has("--raw"),
	})
	return show(a, output, err, func(o api.Output) error { return a.printf("%s", o.Output) })
}

func (a *app) wait(ctx context.Context) error {
	timeout, err := a.line.timeoutMS()
	if err != nil {
		return err
	}
	until := a.line.options["--wait"]
	result, err := a.service.Wait(a.untilInterrupted(ctx), api.WaitRequest{Session: a.line.session, Until: until, TimeoutMS: timeout})
	if errors.Is(err, context.Canceled) {
		return exitStatus(statusInterrupted)
	}
	if err := show(a, result, err, func(api.ExecResult) error { return nil }); err != nil || result.State != api.CommandRunning {
		return err
	}
	a.say("no %s in session %s after %s. See why with: lake %[2]s --output", until, a.line.session, a.line.options["--timeout"])
	return exitStatus(statusTimeout)
}

// untilInterrupted ends at Ctrl-C, which over SSH is no signal.
func (a *app) untilInterrupted(ctx context.Context) context.Context {
	ctx, cancel := context.WithCancel(ctx)
	pressed := a.Interrupts()
	go func() {
		defer cancel()
		select {
		case <-pressed:
		case <-ctx.Done():
		}
	}()
	return ctx
}
