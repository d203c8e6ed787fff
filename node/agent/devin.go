package agent

import (
	"path/filepath"
	"strings"

	"github.com/lake-terminal/lake/node/config"
)

func devin() Provider {
	return Provider{
		Agent: config.Agent{
			Name: "devin", SessionEnv: []string{"DEVIN_SESSION_ID"},
			Env: []string{"CHISEL_SESSION_DB", "AI_AGENT=devin_*"}, Process: []string{"devin"},
		},
		MCPClients: []string{"devin"}, InEditor: true, Private: []string{"DEVIN_", "CHISEL_"}, hook: devinHook,
		CLI: CLI{
			Title: "Devin", Programs: []string{"devin"}, Prompt: []string{"--"}, Resume: []string{"--resume"},
			saved: func(env environment, id string) bool {
				return queryRow(env.dir("XDG_DATA_HOME", ".local", "share")+"/devin/cli/sessions.db", `SELECT id FROM sessions WHERE id = ?`, id, new(string))
			},
		},
		// Claude Code always names a transcript, even when Devin has started it.
		claims: func(p *payload, env environment) bool {
			return p.Transcript == "" && (env.has("DEVIN_PROJECT_DIR") || env.has("AI_AGENT=devin_*") || p.Tool == "exec")
		},
		setup: devinSetup,
	}
}

type devinResponse struct {
	Output string `json:"output"`
}

func devinHook(p *payload) news {
	switch p.Event {
	case "PreToolUse":
		return toolNews(p, "exec", started())
	case "PostToolUse":
		// What "success" means for a failing command is not known, so it is not used.
		_, line := lastLine(p.Response.Output)
		code, found := strings.CutPrefix(line, "Exit code: ")
		if !found {
			code = ""
		}
		return toolNews(p, "exec", finished(code))
	}
	return lifecycle(p)
}

// devinSetup names only events that Devin knows, since any other voids the whole file.
func devinSetup(env environment, lake Lake) Installation {
	dir := env.roamingDir("devin")
	settings := filepath.Join(dir, "config.json")
	return Installation{
		Dir: dir, MCP: lake.Registered(firstThere(filepath.Join(dir, "mcp_config.json"), settings), ""), Instructions: filepath.Join(dir, "AGENTS.md"),
		Hooks: grouped(settings, lake.hookCommand("devin"), hookSeconds,
			"SessionStart", "SessionEnd", "UserPromptSubmit", "PreToolUse", "PermissionRequest", "PostToolUse", "Stop"),
	}
}
