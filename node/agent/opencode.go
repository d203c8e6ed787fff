package agent

import (
	"cmp"
	_ "embed" // for the plugin
	"path/filepath"
	"strings"

	"github.com/lake-terminal/lake/node/config"
	"github.com/lake-terminal/lake/transport/api"
)

//go:embed opencode.js
var opencodePlugin string

func opencode() Provider {
	return Provider{
		// Lake's plugin sets the session's variable.
		Agent:      config.Agent{Name: "opencode", SessionEnv: []string{"OPENCODE_SESSION_ID"}, Env: []string{"OPENCODE", "OPENCODE_PID"}, Process: []string{"opencode"}},
		MCPClients: []string{"opencode"}, hook: opencodeHook,
		CLI: CLI{
			Title: "OpenCode", Programs: []string{"opencode"}, Prompt: []string{"--prompt"}, Resume: []string{"--session"},
			saved: func(env environment, id string) bool { return opencodeUsage(env, id).Tokens != nil },
		},
		Subagents: true, usage: opencodeUsage,
		setup: opencodeSetup,
	}
}

func opencodeUsage(env environment, conversation string) (usage api.Usage) {
	usage.Source = "its database has no such conversation"
	if queryRow(env.dir("XDG_DATA_HOME", ".local", "share")+"/opencode/opencode.db",
		`SELECT tokens_input + tokens_output, cost FROM session WHERE id = ?`, conversation, &usage.Tokens, &usage.CostUSD) {
		usage.Source = "its database"
	}
	return usage
}

// opencodePayload is a plugin's callback, with its arguments.
type opencodePayload struct {
	Hook string `json:"hook"`
	// Root is the conversation that a sub-agent's belongs to.
	Root     string `json:"root"`
	Callback struct {
		Tool    string    `json:"tool"`
		Session string    `json:"sessionID"`
		CallID  string    `json:"callID"`
		Args    toolInput `json:"args"`
	} `json:"input"`
	Result struct {
		Args     toolInput `json:"args"`
		Metadata struct {
			Exit *int `json:"exit"`
		} `json:"metadata"`
	} `json:"output"`
	Bus struct {
		Type       string `json:"type"`
		Properties struct {
			Session string `json:"sessionID"`
			Info    struct {
				Directory string `json:"directory"`
				Parent    string `json:"parentID"`
			} `json:"info"`
		} `json:"properties"`
	} `json:"event"`
}

func opencodeHook(p *payload) (n news) {
	in, bus := p.Callback, p.Bus.Properties
	p.Tool, p.CallID, p.Input.Command = in.Tool, in.CallID, cmp.Or(p.Result.Args.Command, in.Args.Command)
	switch cmp.Or(p.Bus.Type, p.Hook) {
	case "tool.execute.before":
		n = toolNews(p, "bash", started())
	case "tool.execute.after":
		n = toolNews(p, "bash", api.ShellCall{Phase: api.CallFinished, ExitCode: p.Result.Metadata.Exit})
	case "chat.message":
		n.kind = api.ObservedPrompt
	case "session.created":
		n.kind, n.cwd = api.ObservedStart, bus.Info.Directory
	case "session.idle":
		n.kind = api.ObservedTurnEnd
	case "permission.asked":
		n.kind = api.ObservedWaiting
	case "permission.replied":
		n.kind = api.ObservedWork
	}
	own := cmp.Or(in.Session, bus.Session)
	if n.session = cmp.Or(p.Root, bus.Info.Parent, own); n.session != own {
		n.subagent, n.parent = own, bus.Info.Parent
	}
	return n
}

type localServer struct {
	Type    string       `json:"type"`
	Command []string     `json:"command"`
	Env     homeVariable `json:"environment,omitzero"`
}

func opencodeSetup(env environment, lake Lake) Installation {
	dir := env.configDir("opencode")
	own := filepath.Join(dir, "AGENTS.md")
	return Installation{
		Dir: dir, Lenient: true,
		// It reads Claude's instructions only while it has none of its own.
		Instructions: firstThere(own, env.dir("", ".claude", "CLAUDE.md"), own),
		Hooks:        Hooks{Path: filepath.Join(dir, "plugins", ServerName+".js"), Entry: strings.Replace(opencodePlugin, `"lake"`, encode(lake.Path), 1)},
		MCP: Registration{
			Path: firstThere(filepath.Join(dir, "opencode.jsonc"), filepath.Join(dir, "opencode.json")), Key: "mcp",
			Entry: encode(localServer{Type: "local", Command: []string{lake.Path, "--mcp"}, Env: homeVariable{lake.Home}}),
		},
	}
}
