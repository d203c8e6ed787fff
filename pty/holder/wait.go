package holder

import (
	"bytes"
	"context"
	"errors"
	"regexp"
	"strings"
	"time"

	"github.com/lake-terminal/lake/pty/proctree"
	"github.com/lake-terminal/lake/pty/screen"
	"github.com/lake-terminal/lake/transport/api"
)

const (
	// idleAfter is the pause in output that counts as idle.
	idleAfter = time.Second
	// maxRecent bounds the output kept since the last input. What is older is
	// still in the scrollback.
	maxRecent = 16 << 10
	// maxPattern bounds a regular expression's text.
	maxPattern = 4 << 10
	// matchEvery bounds how often a flood of output is searched.
	matchEvery = 20 * time.Millisecond
)

// recentOutput is what has been printed since the last input.
type recentOutput struct {
	bytes []byte
	// overflowed is set when there was too much to keep. It then starts at from.
	overflowed bool
	from       screen.Position
	// echo is the text that was sent, which the program may print back.
	echo []byte
	// awaitCommand is set from Enter at a prompt until the command starts. All
	// that comes between is the line editor's.
	awaitCommand bool
	// total counts every byte that was ever added.
	total int64
}

func (r *recentOutput) restart(from screen.Position) {
	*r = recentOutput{bytes: r.bytes[:0], from: from, total: r.total}
}

func (r *recentOutput) add(p []byte) {
	r.total += int64(len(p))
	if r.overflowed = r.overflowed || len(r.bytes)+len(p) > maxRecent; !r.overflowed {
		r.bytes = append(r.bytes, p...)
	}
}

// recentText is the plain text since the last input, without that input's echo.
func (s *session) recentText() string {
	r := &s.recent
	switch {
	case r.awaitCommand && s.prompt.phase == phaseBusy:
		return ""
	case r.overflowed:
		return s.screen.TextFrom(r.from)
	}
	text := new(screen.Plain).Append(nil, r.bytes)
	if bytes.HasPrefix(r.echo, text) {
		return ""
	}
	if rest, echoed := bytes.CutPrefix(text, r.echo); echoed && len(r.echo) > 0 {
		// A program that edits its own line need not have echoed at all.
		if after, whole := bytes.CutPrefix(rest, []byte("\n")); whole || len(rest) == 0 {
			text = after
		}
	}
	return string(text)
}

// Wait implements api.Terminals.
func (s *session) Wait(ctx context.Context, req api.WaitRequest) (api.ExecResult, error) {
	ctx, cancel := withTimeout(ctx, req.TimeoutMS)
	defer cancel()
	s.mu.Lock()
	defer s.mu.Unlock()
	check, err := s.condition(req.Until)
	if err != nil {
		return api.ExecResult{}, err
	}
	met := false
	err = s.await(ctx, func() (done bool, recheck time.Duration) {
		met, recheck = check()
		return met || s.ended(), recheck
	})
	switch {
	case err != nil && !errors.Is(err, context.DeadlineExceeded):
		return api.ExecResult{}, err
	case !met && s.ended() && strings.HasPrefix(req.Until, "match="):
		return api.ExecResult{}, s.errEnded()
	}
	result := s.waitResult()
	if result.State = api.CommandRunning; err == nil {
		result.State = api.CommandFinished
		s.awaitCommit(ctx)
	}
	return result, nil
}

func (s *session) condition(until string) (func() (bool, time.Duration), error) {
	if pattern, ok := strings.CutPrefix(until, "match="); ok && len(pattern) <= maxPattern {
		if _, err := regexp.Compile(pattern); err != nil {
			return nil, api.Errorf(api.CodeInvalid, "%s. Put a backslash before a character that is meant as it is", strings.ReplaceAll(err.Error(), "\n", `\n`))
		}
		return s.matches(regexp.MustCompile("(?m)" + pattern)), nil
	}
	switch until {
	case "exit":
		return s.exits(), nil
	case "idle":
		return s.idles, nil
	case "turn":
		return s.turns(), nil
	}
	return nil, api.Errorf(api.CodeInvalid, "cannot wait for %.40q. Use exit, idle, turn or match=REGEX (of at most %d bytes)", until, maxPattern)
}

// turns also ends with the command, since an agent may exit without a word.
func (s *session) turns() func() (bool, time.Duration) {
	exited := s.exits()
	return func() (bool, time.Duration) {
		agent := s.state.Session.Agent
		if agent != nil && (agent.State == api.AgentDone || agent.State == api.AgentWaiting) && s.turnAt.After(s.typing.last) &&
			(s.commands.marked == nil || s.turnAt.After(s.commands.marked.began)) {
			return true, 0
		}
		return exited()
	}
}

func (s *session) idles() (bool, time.Duration) {
	left := idleAfter - min(time.Since(s.lastOut), time.Since(s.typing.last), time.Since(s.started))
	return left <= 0, left
}

func (s *session) exits() func() (bool, time.Duration) {
	target := s.commands.front()
	return func() (bool, time.Duration) {
		if target == nil {
			target = s.commands.marked
		}
		switch {
		case target != nil && target.State != api.CommandRunning && !s.typing.ahead:
			return true, 0
		case s.execs.first != nil:
			return false, 0
		case s.prompt.phase == phasePrompt:
			left := s.settling()
			return left == 0, left
		case s.prompt.phase != phaseUnmarked:
			return false, 0
		}
		shell := s.terminal.PID()
		back := time.Since(s.typing.last) > keyWait && s.terminal.Foreground() == shell && !proctree.Active(shell)
		return back && s.commands.seen == nil, pollWait
	}
}

func (s *session) matches(pattern *regexp.Regexp) func() (bool, time.Duration) {
	var next time.Time
	searched := int64(-1)
	// Rows above this one have been searched, apart from a margin for long matches.
	var resume int64
	const margin = 100
	return func() (bool, time.Duration) {
		r := &s.recent
		if left := time.Until(next); r.total == searched || left > 0 && r.overflowed && !s.ended() {
			return false, left
		}
		searched, next = r.total, time.Now().Add(matchEvery)
		if s.screen.Modes().AltScreen && (r.overflowed || len(r.bytes) > 0) &&
			pattern.MatchString(s.screen.Text(screen.TextOptions{Visible: true})) {
			return true, 0
		}
		if !r.overflowed || resume <= r.from.Row {
			resume = s.screen.Top() - margin
			// A carriage return starts a line too.
			return pattern.MatchString(strings.ReplaceAll(s.recentText(), "\r", "\n")), 0
		}
		text := s.screen.TextFrom(screen.Position{Row: resume})
		resume = s.screen.Top() - margin
		return pattern.MatchString(text), 0
	}
}

// waitResult describes the command that the last input concerns.
func (s *session) waitResult() api.ExecResult {
	c := s.commands.front()
	if last := s.commands.last; c == nil && last != nil && last.began.Add(last.took).After(s.typing.last) {
		c = last
	}
	if e := s.execs.latest; e != nil && c != nil && e.command == c {
		return s.keptResult(e)
	}
	result := api.ExecResult{SessionID: s.id}
	if c != nil {
		result = s.result(c)
	}
	if s.prompt.phase == phasePrompt && !s.prompt.Commands {
		result.ExitCode = s.prompt.status
	}
	var output tail
	output.add([]byte(s.recentText()))
	result.Output, result.Truncated = output.text()
	return result
}
