package mcp

import (
	"context"
	"os"
	"strings"

	"github.com/lake-terminal/lake/cmd/lake/internal/console"
	"github.com/lake-terminal/lake/transport/api"
)

type launchArgs struct {
	Provider string `json:"provider" jsonschema:"One of claude, codex, cursor, devin, gemini, opencode or kimi."`
	Project  string `json:"project,omitempty" jsonschema:"A project's name, a part of it, or its path. Default: the one that this server was started in."`
	Worktree string `json:"worktree,omitempty" jsonschema:"A branch, to work in its own git worktree. Default: the current checkout, shared with you."`
	Prompt   string `json:"prompt,omitempty" jsonschema:"The task."`
	Name     string `json:"name,omitempty" jsonschema:"A name to use as session_id."`
	Host     string `json:"host,omitempty" jsonschema:"The machine. Default: this one."`
}

type launchResult struct {
	Session api.Session `json:"session"`
	Note    string      `json:"note" jsonschema:"Any warning, and what to call next."`
}

func (r launchResult) text() string {
	return "Launched in session " + sessionLine(r.Session) + "\n" + r.Note
}

func (c *call) launch(ctx context.Context, args launchArgs) (launchResult, error) {
	cwd, _ := os.Getwd() // without one, a project must be named
	launched, err := c.node.Launch(ctx, api.LaunchRequest{
		Place: api.Place{Host: args.Host, Cwd: cwd, Env: os.Environ()}, Provider: args.Provider, Project: args.Project, Worktree: args.Worktree,
		Prompt: args.Prompt, Name: args.Name, Size: modelSize, Umask: console.Umask(), Attribution: c.caller(ctx),
	})
	next := `Call lake_wait {"session_id": "` + launched.Ref + `", "until": "turn"}, and then lake_send with no text to read its screen. Leave its permission prompts to the person.`
	return launchResult{c.mask.session(launched.Session), c.mask(strings.Join(append(launched.Warnings, next), "\n"))}, err
}
