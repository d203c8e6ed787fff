package agent

import (
	"cmp"
	"fmt"
	"path/filepath"

	"github.com/lake-terminal/lake/node/config"
	"github.com/lake-terminal/lake/transport/api"
)

func kimi() Provider {
	return Provider{
		Agent:    config.Agent{Name: "kimi", Process: []string{"kimi", "kimi-code", "kimi-cli"}},
		Packages: []string{"/@moonshot-ai/kimi-code/"}, MCPClients: []string{"kimi"}, hook: kimiHook, setup: kimiSetup,
		// Its flag for a prompt runs it without its TUI.
		CLI: CLI{Title: "Kimi", Programs: []string{"kimi"}, Resume: []string{"--session"}, saved: func(env environment, id string) bool {
			return len(matching(env.dir("", ".kimi-code"), "sessions/*/"+id+"/state.json")) > 0
		}},
	}
}

type kimiPayload struct {
	ToolCallID string `json:"tool_call_id"`
}

func kimiHook(p *payload) news {
	p.CallID = p.ToolCallID
	switch p.Event {
	case "PreToolUse":
		return toolNews(p, "Bash", started())
	case "PostToolUse":
		if p.Input.Background {
			return toolNews(p, "Bash", api.ShellCall{Phase: api.CallBackground})
		}
		return toolNews(p, "Bash", finished("0"))
	case "PostToolUseFailure":
		message := cmp.Or(decoded[string](p.Error), decoded[struct {
			Message string `json:"message"`
		}](p.Error).Message)
		call := failed(afterLast(message, "exit code: "))
		// The message is made from the output, which could say anything.
		if call.ExitCode != nil && *call.ExitCode == 0 {
			call = failed("")
		}
		return toolNews(p, "Bash", call)
	}
	return lifecycle(p)
}

// kimiSetup writes just the keys that Kimi knows, since any other stops it loading.
func kimiSetup(env environment, lake Lake) Installation {
	dir := env.dir("KIMI_CODE_HOME", ".kimi-code")
	return Installation{Dir: dir, MCP: lake.Registered(filepath.Join(dir, "mcp.json"), ""), Instructions: filepath.Join(dir, "AGENTS.md"), Hooks: Hooks{
		Path: filepath.Join(dir, "config.toml"), Entry: fmt.Sprintf("command = %s\ntimeout = %d\n", encode(lake.hookCommand("kimi")), hookSeconds),
		Events: []string{
			"SessionStart", "SessionEnd", "UserPromptSubmit", "PreToolUse", "PermissionRequest", "PostToolUse", "PostToolUseFailure", "Stop", "StopFailure", "Interrupt",
		},
	}}
}
