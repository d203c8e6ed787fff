package agent

import (
	"cmp"
	"encoding/json"
	"fmt"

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

// kimiSetup writes just the keys that Kimi knows, since any other stops it loading.
func kimiSetup(path string) Installation {
	install := Installation{Path: ".kimi-code/config.toml", Layout: LayoutTables, Command: hookCommand(path, "kimi"), Events: []string{
		"SessionStart", "SessionEnd", "UserPromptSubmit", "PreToolUse", "PermissionRequest", "PostToolUse", "PostToolUseFailure", "Stop", "StopFailure", "Interrupt",
	}}
	command, _ := json.Marshal(install.Command) // a JSON string is a TOML one too
	for _, event := range install.Events {
		install.Content += fmt.Sprintf("[[hooks]]\nevent = %q\ncommand = %s\ntimeout = %d\n\n", event, command, hookSeconds)
	}
	return install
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
