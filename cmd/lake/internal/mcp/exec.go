package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/lake-terminal/lake/transport/api"
)

// Waits, in seconds. The longest leaves time to answer within callLimit.
const (
	usualWait   = 30
	longestWait = 50
)

type patience struct {
	Timeout float64 `json:"timeout,omitempty" jsonschema:"Seconds to wait: 30 by default, and never more than 50. Nothing is stopped when it passes."`
}

func (p patience) milliseconds() (int64, error) {
	if p.Timeout < 0 {
		return 0, errors.New("timeout is negative. Give a number of seconds, or leave it out")
	}
	return int64(math.Ceil(1000 * min(cmp.Or(p.Timeout, usualWait), longestWait))), nil
}

type execArgs struct {
	Command string `json:"command" jsonschema:"Shell text, which may have several lines."`
	target
	patience
}

type waitArgs struct {
	target
	Until string `json:"until,omitempty" jsonschema:"One of exit (the default), idle, turn or match=REGEX, counting from the last input."`
	patience
}

type execResult struct {
	api.ExecResult
	Note string `json:"note,omitempty" jsonschema:"What was left out, and what to call next."`
}

func (r execResult) text() string {
	facts := []string{string(r.State)}
	if r.ExitCode != nil {
		facts = append(facts, fmt.Sprint("exit code ", *r.ExitCode))
	}
	facts = append(facts, "session_id "+r.SessionID)
	if r.CommandID != nil {
		facts = append(facts, "command_id "+*r.CommandID)
	}
	if r.DurationMS != nil {
		facts = append(facts, fmt.Sprint(*r.DurationMS, " ms"))
	}
	return report(r.Output, facts, r.Note)
}

// report puts what Lake has to say after a terminal's text.
func report(output string, facts []string, note string) string {
	return strings.TrimSuffix(endLine(output)+"["+strings.Join(facts, ", ")+"]\n"+note, "\n")
}

func (r *execResult) note(format string, args ...any) {
	r.Note = strings.TrimSpace(r.Note + " " + fmt.Sprintf(format, args...))
}

// place has the ids name their host, as the reference did.
func (r *execResult) place(ref string) {
	if r.SessionID = onHostOf(ref, r.SessionID); r.CommandID != nil {
		r.CommandID = new(onHostOf(ref, *r.CommandID))
	}
}

func (r *execResult) show(e excerpt) {
	r.Output, r.Truncated = e.String(), e.from < e.to
	if r.Truncated && r.CommandID != nil {
		r.note(`Bytes %d to %d of the output were left out. Read them with lake_output {"command_id": %q, "cursor": "%[1]d"}.`, e.from, e.to, *r.CommandID)
	}
}

// exec passes no interrupt on, so a cancelled call only stops waiting.
func (c *call) exec(ctx context.Context, args execArgs) (r execResult, err error) {
	if strings.TrimSpace(args.Command) == "" {
		return r, errors.New("command is empty. Give the shell text to run")
	}
	req := api.ExecRequest{Command: api.CommandLine{Text: args.Command}, Keep: true, Attribution: c.caller(ctx)}
	if req.TimeoutMS, err = args.milliseconds(); err != nil {
		return r, err
	}
	if req.Session, err = c.resolveOrStart(ctx, args.target); err != nil {
		return r, err
	}
	var output ends
	if r.ExecResult, err = c.node.Exec(ctx, req, api.ExecIO{Stdout: &output}); err != nil {
		return r, err
	}
	r.place(req.Session)
	r.show(output.excerpt(c.mask))
	switch {
	case r.State == api.CommandRunning:
		r.note(`The command is still running. Call lake_wait {"session_id": %q} for its end, or lake_send to answer or interrupt it. `+
			`If it asks for a password, have the person run "lake %[1]s" and type it there.`, r.SessionID)
	case r.ExitCode == nil:
		r.note("The command's end was not seen, because its session was ended or its shell replaced.")
	}
	if r.Subshell {
		r.note("It ran in a subshell to protect the session, so only its directory and exported variables lasted.")
	}
	return r, nil
}

func (c *call) wait(ctx context.Context, args waitArgs) (r execResult, err error) {
	req := api.WaitRequest{Until: cmp.Or(args.Until, "exit")}
	if req.TimeoutMS, err = args.milliseconds(); err != nil {
		return r, err
	}
	if req.Session, err = c.resolve(ctx, args.target); err != nil {
		return r, err
	}
	if r.ExecResult, err = c.node.Wait(ctx, req); err != nil {
		return r, err
	}
	if r.place(req.Session); !r.Truncated && len(r.Output) <= budget {
		r.Output = c.mask(r.Output)
	} else if kept, ok := c.keptExcerpt(ctx, r.ExecResult); ok {
		r.show(kept)
	} else {
		// The start may be the end of a secret, so it is used only as context.
		start := lineStartNear(r.Output, max(len(r.Output)-budget, min(margin, len(r.Output)/2)))
		r.Output, r.Truncated = c.mask.within(r.Output[:start], r.Output[start:], ""), true
		r.note(`This is only the end of the output. lake_output {"session_id": %q, "lines": 10000} reads the scrollback.`, r.SessionID)
	}
	if r.State == api.CommandRunning {
		r.note(`The wait timed out, and nothing was stopped. Call lake_wait {"session_id": %q, "until": %q} again, or lake_send to answer or interrupt what is running.`,
			r.SessionID, c.mask(req.Until))
	}
	return r, nil
}
