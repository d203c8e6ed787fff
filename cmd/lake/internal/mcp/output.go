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

const usualLines = 200

type outputArgs struct {
	target
	Lines     int    `json:"lines,omitempty" jsonschema:"How many of the terminal's last lines: 200 by default, or all of those since cursor. Not used with command_id."`
	CommandID string `json:"command_id,omitempty" jsonschema:"Read this lake_exec's output, from its start or from cursor. It needs no session_id."`
	Cursor    string `json:"cursor,omitempty" jsonschema:"Go on from the cursor of an earlier result. With command_id, it is an offset in bytes."`
}

type outputResult struct {
	SessionID string `json:"session_id"`
	Output    string `json:"output"`
	Cursor    string `json:"cursor" jsonschema:"Where the next read goes on from."`
	Note      string `json:"note,omitempty" jsonschema:"What was left out, and what to call next."`
}

func (r outputResult) text() string {
	return report(r.Output, []string{"session_id " + r.SessionID, fmt.Sprintf("cursor %q", r.Cursor)}, r.Note)
}

func (c *call) output(ctx context.Context, args outputArgs) (outputResult, error) {
	if args.Lines < 0 {
		return outputResult{}, errors.New("lines is negative. Give a number of lines, or leave it out")
	}
	if args.CommandID != "" {
		return c.commandOutput(ctx, args)
	}
	session, err := c.resolve(ctx, args.target)
	if err != nil {
		return outputResult{}, err
	}
	req := api.OutputRequest{Session: session, Cursor: args.Cursor}
	if args.Cursor == "" {
		args.Lines = cmp.Or(args.Lines, usualLines)
	}
	if args.Lines > 0 {
		req.Lines = min(args.Lines, math.MaxInt32-marginLines) + marginLines
	}
	read, err := c.node.Output(ctx, req)
	if err != nil {
		return outputResult{}, err
	}
	before, wanted := splitLast(read.Output, cmp.Or(args.Lines, math.MaxInt))
	r := outputResult{SessionID: onHostOf(session, read.SessionID), Cursor: read.Cursor}
	var cut bool
	if r.Output, cut = fit(c.mask.within(before, wanted, "")); cut {
		r.Note = "The middle was left out. Ask for fewer lines, or give a lake_exec's command_id to page through its output."
	} else if read.Saved {
		r.Note = "The session has ended, and this is its saved output."
	}
	return r, nil
}

// fit keeps the start and end of a text that is already masked.
func fit(masked string) (text string, cut bool) {
	if len(masked) <= budget {
		return masked, false
	}
	end, start := lineEndNear(masked, budget/2), lineStartNear(masked, len(masked)-budget/2)
	return excerpt{head: masked[:end], tail: masked[start:], from: int64(end), to: int64(start)}.String(), true
}

func (c *call) commandOutput(ctx context.Context, args outputArgs) (outputResult, error) {
	session := args.CommandID[:max(strings.LastIndexByte(args.CommandID, '.'), 0)]
	if session == "" {
		return outputResult{}, fmt.Errorf("%.64q is not a command_id. Use one that lake_exec gave", args.CommandID)
	}
	from, err := parseOffset(cmp.Or(args.Cursor, "0"))
	if err != nil {
		return outputResult{}, err
	}
	p, err := kept{c, cmp.Or(args.SessionID, session), args.CommandID}.page(ctx, from, budget)
	if err != nil {
		return outputResult{}, err
	}
	r := outputResult{SessionID: p.sessionID, Output: p.text, Cursor: fmt.Sprint(p.to)}
	if p.from > from {
		r.Note = fmt.Sprintf("The output before byte %d is no longer kept. ", p.from)
	}
	r.Note += fmt.Sprintf("These are bytes %d to %d of %d so far.", p.from, p.to, p.total)
	if p.to < p.total {
		r.Note += fmt.Sprintf(` Go on with lake_output {"command_id": %q, "cursor": %q}.`, args.CommandID, r.Cursor)
	}
	return r, nil
}
