package holder

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/lake-terminal/lake/transport/api"
)

const (
	// patience is how long an exec with no time-out waits for a shell that
	// something other than an exec is keeping.
	patience = 2 * time.Second
	// startPatience is the same for a shell that has not prompted yet.
	startPatience = 15 * time.Second
	// triggerWait is how long a shell at its prompt gets to take a staged job.
	triggerWait = 10 * time.Second
	// remembered is how many requests are known by their ids.
	remembered = 256
)

// execs moves each exec from queued to triggered to running, one at a time.
type execs struct {
	queue []*exec
	// triggered has been offered to the shell, and is still first in the queue.
	triggered *exec
	running   *exec
	// first is the session's own first command, until it starts.
	first *exec
	// latest is the last that started. It alone keeps its output.
	latest *exec
	known  []*exec
	logs   []*outputLog
}

func (q *execs) add(e *exec) {
	q.queue = append(q.queue, e)
	if e.requestID != "" {
		q.known = append(q.known[max(len(q.known)-remembered+1, 0):], e)
	}
}

func (q *execs) find(requestID string) *exec {
	for _, e := range q.known {
		if e.requestID == requestID && !e.dropped {
			return e
		}
	}
	return nil
}

func (q *execs) remove(e *exec) {
	q.queue = slices.DeleteFunc(q.queue, func(other *exec) bool { return other == e })
	if q.first == e {
		q.first = nil
	}
}

// missed takes back a job that the shell did not take, to be offered again.
func (q *execs) missed() {
	if e := q.triggered; e != nil {
		e.stage.Close()
		q.triggered, e.stage = nil, nil
	}
}

func (q *execs) finish() {
	e := q.running
	if e == nil {
		return
	}
	q.running = nil
	e.output.flush(e.attended)
	if e.job.Pipe {
		e.stage.Withdraw() // its relay closes it, once the pipes are drained
	} else {
		e.stage.Close()
	}
	close(e.done)
}

// launch waits for the exec's turn and has the shell start it. After an error it
// has not run and never will.
func (s *session) launch(ctx context.Context, e *exec, patient bool) (err error) {
	defer func() {
		s.execs.remove(e)
		e.dropped = err != nil
		s.changed.Broadcast()
	}()
	// A person's keys can get in first, but not time after time.
	const tries = 3
	for range tries {
		if err := s.awaitTurn(ctx, e, patient); err != nil {
			return err
		}
		if err := s.trigger(e); err != nil || e.command != nil {
			return err
		}
	}
	return s.errNotTaken()
}

func (s *session) awaitTurn(ctx context.Context, e *exec, patient bool) error {
	var blocker obstacle
	var since time.Time
	err := s.await(ctx, func() (bool, time.Duration) {
		q := &s.execs
		if blocker = s.obstacle(); blocker.none() && q.queue[0] != e {
			blocker.why = func() string { return "has other execs queued. Try again, or give a longer --timeout" }
		}
		if blocker.none() || e.interrupted || s.ended() || s.prompt.phase == phaseUnmarked {
			return true, 0
		}
		if patient || q.triggered != nil || q.running != nil && q.running.attended {
			since = time.Time{}
			return false, blocker.recheck
		}
		if since.IsZero() || s.prompt.at.After(since) {
			since = time.Now()
		}
		left := patience - time.Since(since)
		if s.prompt.phase == phaseStarting {
			left += startPatience - patience
		}
		if blocker.recheck > 0 {
			return left <= 0, min(left, blocker.recheck)
		}
		return left <= 0, left
	})
	switch {
	case s.ended():
		return s.errEnded()
	case !blocker.none():
		return api.Errorf(api.CodeBusy, "session %q %s", s.state.Session.Label(), blocker.why())
	case e.interrupted:
		return context.Canceled
	case err == nil:
		return ctx.Err()
	}
	return err
}

// trigger offers the job to the shell and waits for its answer. It ignores the
// caller's leaving, because by then the command may be about to run.
func (s *session) trigger(e *exec) (err error) {
	if err := s.door.open(); err != nil {
		return err
	}
	s.agent.refresh()
	e.job.Cwd, e.job.Home = s.state.Session.Cwd, s.home
	if e.stage, err = s.shell.Stage(e.job); err != nil {
		return err
	}
	e.subshell, s.execs.triggered = e.stage.Subshell, e
	if e != s.execs.first {
		s.endNotices()
	}
	s.write([]byte(s.shell.Dialect.Trigger(s.prompt.Prompt)))
	s.awaitUpTo(context.Background(), triggerWait, func() bool { return s.execs.triggered != e || s.ended() })
	if s.execs.triggered != e {
		return nil
	}
	s.execs.missed()
	if s.ended() {
		return s.errEnded()
	}
	return s.errNotTaken()
}

func (s *session) errNotTaken() error {
	label := s.state.Session.Label()
	return api.Errorf(api.CodeBusy, "the shell of session %q did not take the command%s. See it with: lake %s", label, s.lastLine(), label)
}

// startExec is the shell's word that the triggered exec is running.
func (s *session) startExec() {
	q := &s.execs
	e := q.triggered
	if e == nil {
		return
	}
	s.finishCommand(nil)
	s.showCommand(e.job.Text)
	s.recent.restart(s.screen.Cursor())
	if q.latest != nil {
		q.latest.output.kept.drop()
		q.latest.output.log = nil
		q.latest.job.Text, q.latest.command.Text = "", ""
	}
	q.remove(e)
	q.triggered, q.running, q.latest = nil, e, e
	s.prompt.phase = phaseBusy
	e.command = s.startCommand(api.Command{Text: e.job.Text, Source: api.SourceExec}, e.from)
	if e.keep {
		e.output.log = q.keep(e.command.ID)
	}
}

// showCommand writes the real command over the line that started it.
func (s *session) showCommand(text string) {
	const (
		reach    = 8
		mostRows = 40
		mostText = 4 << 10
	)
	lines := strings.Split(strings.TrimRight(text, "\n"), "\n")
	shown := strings.Join(lines[:min(len(lines), mostRows)], "\n")
	if len(lines) > mostRows || len(shown) > mostText {
		shown = shown[:min(len(shown), mostText)] + " …"
	}
	shown = strings.Map(func(r rune) rune {
		if r < ' ' && r != '\n' && r != '\t' || r >= 0x7f && r < 0xa0 {
			return '?'
		}
		return r
	}, shown)

	var over string
	if up, col, ok := s.screen.FindAbove(s.shell.Dialect.Starter(), reach); ok {
		if up > 0 {
			over = fmt.Sprintf("\x1b[%dA", up)
		}
		over += fmt.Sprintf("\x1b[%dG\x1b[J", col+1)
	}
	s.show([]byte(over + strings.ReplaceAll(shown, "\n", "\r\n") + "\r\n"))
}
