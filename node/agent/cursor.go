package agent

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/lake-terminal/lake/node/config"
	"github.com/lake-terminal/lake/transport/api"
)

func cursor() Provider {
	return Provider{
		Agent: config.Agent{
			Name: "cursor", SessionEnv: []string{"CURSOR_SESSION_ID", "CURSOR_CONVERSATION_ID"},
			Env: []string{"CURSOR_AGENT"}, Process: []string{"cursor-agent"},
		},
		Packages: []string{"/cursor-agent/versions/"}, MCPClients: []string{"cursor"}, InEditor: true,
		Private: []string{"CURSOR_"}, hook: cursorHook,
		CLI: CLI{
			Title: "Cursor", Programs: []string{"cursor-agent"}, Prompt: []string{"--"}, Resume: []string{"--resume"},
			saved: func(env environment, id string) bool {
				return len(matching(env.dir("", ".cursor"), "chats/*/"+id+"/store.db")) > 0
			},
		},
		claims: func(p *payload, _ environment) bool { return p.CursorVersion != "" },
		setup:  cursorSetup,
	}
}

type cursorPayload struct {
	CursorVersion string   `json:"cursor_version"`
	Conversation  string   `json:"conversation_id"`
	Roots         []string `json:"workspace_roots"`
	ErrorMessage  string   `json:"error_message"`
	Duration      *float64 `json:"duration"`
}

func cursorHook(p *payload) news {
	n := lifecycle(p)
	var call api.ShellCall
	// Through Claude's hooks, the events and the tool may have Claude's names.
	switch strings.ToLower(p.Event) {
	case "pretooluse":
		call = started()
	case "posttooluse":
		call = finished("")
		call.ExitCode = decoded[struct {
			ExitCode *int `json:"exitCode"`
		}]([]byte(decoded[string](p.Output))).ExitCode
	case "posttoolusefailure":
		_, line := lastLine(p.ErrorMessage)
		call = failed(afterLast(line, "exit code "))
	}
	if call.Phase != "" {
		call.DurationMS = milliseconds(p.Duration)
		n = toolNews(p, map[bool]string{true: "Bash", false: "Shell"}[p.Tool == "Bash"], call)
	}
	n.session, n.cwd = p.Conversation, cmp.Or(append([]string{p.Cwd}, p.Roots...)...)
	return n
}

// cursorSetup has no instructions, since Cursor keeps a user's rules in no file. One event
// that it does not know voids all its hooks.
func cursorSetup(env environment, lake Lake) Installation {
	dir := env.dir("", ".cursor")
	return Installation{Dir: dir, MCP: lake.Registered(filepath.Join(dir, "mcp.json"), ""), Hooks: Hooks{
		Path: filepath.Join(dir, "hooks.json"), Version: 1, Entry: encode(hookEntry{Command: lake.hookCommand("cursor"), Timeout: hookSeconds}),
		Events: []string{"sessionStart", "sessionEnd", "beforeSubmitPrompt", "preToolUse", "postToolUse", "postToolUseFailure", "stop"},
	}}
}
