package holder

import (
	"bytes"
	"context"
	"errors"
	"io"
	"strings"
	"time"

	"github.com/lake-terminal/lake/pty/shell"
	"github.com/lake-terminal/lake/transport"
	"github.com/lake-terminal/lake/transport/api"
)

// exec is one request to run a command in the shell.
type exec struct {
	requestID string
	job       shell.Job
	from      origin
	keep      bool
	// attended is set while a caller waits for it. Others then queue behind it
	// for as long as it takes.
	attended bool
	// interrupted is set by a Ctrl-C that came before the command could take it.
	interrupted bool
	// dropped is set if it will never run.
	dropped bool

	stage    *shell.Stage
	subshell bool
	// command is nil until the shell starts it.
	command *command
	done    chan struct{}
	output  capture
}

// interruptedStatus is what a shell reports for a command ended by Ctrl-C.
const interruptedStatus = 130

// Exec implements api.Terminals.
func (s *session) Exec(ctx context.Context, req api.ExecRequest, streams api.ExecIO) (api.ExecResult, error) {
	text, err := s.commandText(req.Command)
	if err != nil {
		return api.ExecResult{}, err
	}
	if req.Pipe && s.shell.Dialect == shell.PowerShell {
		return api.ExecResult{}, api.Errorf(api.CodeUnsupported, "PowerShell cannot give a command other streams. Leave out --pipe, or use a session with another shell")
	}
	var collected *collector
	if streams.Stdout == nil {
		collected = &collector{}
		streams.Stdout, streams.Stderr = collected, collected
	}
	ctx, cancel := withTimeout(ctx, req.TimeoutMS)
	defer cancel()

	s.mu.Lock()
	defer s.mu.Unlock()
	result, err := s.perform(ctx, req, text, streams)
	if err == nil {
		s.awaitCommit(ctx)
	}
	if collected != nil {
		var cut bool
		result.Output, cut = collected.text()
		result.Truncated = result.Truncated || cut
	}
	return result, err
}

func (s *session) commandText(line api.CommandLine) (string, error) {
	text := s.shell.Dialect.Text(line)
	return text, CheckCommand(text)
}

// CheckCommand refuses text that no shell could be given.
func CheckCommand(text string) error {
	switch {
	case strings.TrimSpace(text) == "":
		return api.Errorf(api.CodeInvalid, "the command is empty. Give one, as in: lake SESSION --exec make test")
	case len(text) > api.MaxCommandBytes:
		return api.Errorf(api.CodeInvalid, "the command is over the limit of %d bytes. Put it in a file, or send its data with --pipe", api.MaxCommandBytes)
	case strings.ContainsRune(text, 0):
		return api.Errorf(api.CodeInvalid, "the command has a NUL byte, which no shell takes. Send binary data with --pipe")
	}
	return nil
}

func (s *session) perform(ctx context.Context, req api.ExecRequest, text string, streams api.ExecIO) (api.ExecResult, error) {
	for {
		first := s.execs.find(req.RequestID)
		if first == nil && req.Rejoin {
			return api.ExecResult{}, api.Errorf(api.CodeNotFound, "the connection was lost, and the command is not known to have started. Check with lake --history before you run it again")
		}
		if first == nil {
			break
		}
		if result, err := s.join(ctx, first, req.Received, streams); !first.dropped {
			return result, err
		}
	}
	e := &exec{
		requestID: req.RequestID, job: shell.Job{Text: text, Pipe: req.Pipe}, from: origin{transport.Caller(ctx).Who, req.Attribution}, keep: req.Keep,
		attended: true, done: make(chan struct{}), output: capture{raw: req.Raw},
	}
	defer func() {
		e.attended, e.output.unsent = false, nil
		s.changed.Broadcast()
	}()
	go s.passInterrupts(ctx, e, streams.Interrupt)

	s.execs.add(e)
	if err := s.launch(ctx, e, req.TimeoutMS > 0); err != nil {
		if e.interrupted {
			return api.ExecResult{SessionID: s.id, State: api.CommandFinished, ExitCode: new(interruptedStatus)}, nil
		}
		return api.ExecResult{}, err
	}
	if e.interrupted {
		s.interrupt(e)
	}
	var err error
	if req.Pipe {
		err = s.relayPipes(ctx, e, streams)
	} else {
		err = s.relayOutput(ctx, e, streams.Stdout)
	}
	if err != nil && !errors.Is(err, context.DeadlineExceeded) {
		return api.ExecResult{}, err
	}
	result := s.result(e.command)
	result.Subshell = e.subshell
	return result, nil
}

// join answers a retry from the first request's run, with what is still kept of the
// output after the first sent bytes.
func (s *session) join(ctx context.Context, e *exec, sent int64, streams api.ExecIO) (result api.ExecResult, err error) {
	go s.passInterrupts(ctx, e, streams.Interrupt)
	kept, missed := &e.output.kept, false
	for over := false; !over && err == nil; {
		_ = s.await(ctx, func() (bool, time.Duration) { return e.dropped || e.finished() || kept.total > sent, 0 })
		if e.command == nil {
			return result, api.Errorf(api.CodeBusy, "this request is still queued in session %q. Ask again with the same id", s.state.Session.Label())
		}
		unsent := bytes.Clone(kept.bytes[max(int64(len(kept.bytes))-max(kept.total-sent, 0), 0):])
		missed, sent, over = missed || int64(len(unsent)) < kept.total-sent, kept.total, e.finished() || ctx.Err() != nil
		result = s.result(e.command)
		s.unlocked(func() { _, err = streams.Stdout.Write(unsent) })
	}
	result.Subshell, result.Truncated = e.subshell, missed
	return result, err
}

func (s *session) keptResult(e *exec) api.ExecResult {
	result := s.result(e.command)
	result.Subshell = e.subshell
	result.Output, result.Truncated = e.output.kept.text()
	return result
}

func (e *exec) finished() bool { return e.command != nil && e.command.State != api.CommandRunning }

// runFirst runs the command that a session was created with, as soon as the
// shell can take it, however long that is.
func (s *session) runFirst(line api.CommandLine, from origin) {
	e := &exec{job: shell.Job{Text: s.shell.Dialect.Text(line), Pager: true}, from: from, done: make(chan struct{})}
	s.execs.add(e)
	s.execs.first = e
	go func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		if err := s.launch(context.Background(), e, true); err != nil && !s.ended() {
			s.show([]byte("\r\nlake: " + err.Error() + "\r\n"))
			s.publish()
		}
	}()
}

// passInterrupts takes the lock for each Ctrl-C from an exec's caller.
func (s *session) passInterrupts(ctx context.Context, e *exec, interrupts <-chan struct{}) {
	for {
		select {
		case <-interrupts:
			s.mu.Lock()
			s.interrupt(e)
			s.mu.Unlock()
		case <-ctx.Done():
			return
		}
	}
}

func (s *session) interrupt(e *exec) {
	if e.command == nil {
		e.interrupted = true
		s.changed.Broadcast()
	} else if d := s.terminal.Discipline(); s.execs.running == e {
		e.expectEcho([]byte{d.Interrupt}, d)
		s.write([]byte{d.Interrupt})
	}
}

// relayOutput passes on what the command prints on the terminal.
func (s *session) relayOutput(ctx context.Context, e *exec, stdout io.Writer) error {
	var batch []byte
	for {
		err := s.await(ctx, func() (bool, time.Duration) { return len(e.output.unsent) > 0 || e.finished(), 0 })
		if len(e.output.unsent) == 0 {
			return err
		}
		batch, e.output.unsent = e.output.unsent, batch[:0]
		s.changed.Broadcast()
		if s.unlocked(func() { _, err = stdout.Write(batch) }); err != nil {
			return err
		}
		if ctx.Err() != nil && !e.finished() {
			return ctx.Err()
		}
	}
}

// relayPipes connects the command's own streams to the caller's.
func (s *session) relayPipes(ctx context.Context, e *exec, streams api.ExecIO) error {
	stage := e.stage
	stdout, stderr := &cutOff{w: streams.Stdout}, &cutOff{w: streams.Stderr}
	drained := make(chan struct{})
	go func() {
		if streams.Stdin != nil {
			_, _ = io.Copy(stage.Stdin, streams.Stdin) // ends early if the command or the caller does
		}
		// A caller that vanished must not look like the end of the input.
		if errors.Is(ctx.Err(), context.Canceled) {
			<-e.done
		}
		_ = stage.Stdin.Close()
	}()
	go func() {
		defer close(drained)
		defer stage.Close()
		errorsDrained := make(chan struct{})
		go func() {
			stage.Stderr.CopyTo(stderr, e.done)
			close(errorsDrained)
		}()
		stage.Stdout.CopyTo(stdout, e.done)
		<-errorsDrained
	}()

	var err error
	s.unlocked(func() {
		select {
		case <-drained:
		case <-ctx.Done():
			err = ctx.Err()
		}
		stdout.cut()
		stderr.cut()
	})
	if errors.Is(err, context.Canceled) {
		s.interrupt(e) // as in any pipeline whose other end has gone
	}
	return err
}
