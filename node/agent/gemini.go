package agent

import (
	"path/filepath"
	"strings"

	"github.com/lake-terminal/lake/node/config"
	"github.com/lake-terminal/lake/transport/api"
)

func gemini() Provider {
	return Provider{
		Agent:    config.Agent{Name: "gemini", SessionEnv: []string{"GEMINI_SESSION_ID"}, Env: []string{"GEMINI_CLI"}, Process: []string{"gemini"}},
		Packages: []string{"/@google/gemini-cli/"}, MCPClients: []string{"gemini"},
		Private: []string{"GEMINI_CLI", "GEMINI_CWD", "GEMINI_PROJECT_DIR", "GEMINI_PLANS_DIR"}, hook: geminiHook,
		CLI: CLI{
			Title: "Gemini CLI", Programs: []string{"gemini"}, Prompt: []string{"--prompt-interactive"}, Resume: []string{"--resume"},
			saved: func(env environment, id string) bool {
				return len(matching(env.dir("", ".gemini"), "tmp/*/chats/session-*-"+id[:min(len(id), 8)]+".json*")) > 0
			},
		},
		rules: []rule{{state: api.AgentWaiting, kind: api.EpisodePermission, screen: `(?m)^(Allow execution of|Apply this change\?)[\s\S]*1\. [\s\S]*\d\. No`}},
		setup: geminiSetup,
	}
}

type geminiPayload struct {
	Timestamp string    `json:"timestamp"`
	Details   toolInput `json:"details"`
}

type geminiResponse struct {
	Content string `json:"llmContent"`
}

func geminiHook(p *payload) news {
	var call api.ShellCall
	switch {
	case p.Event == "BeforeTool":
		call = started()
	case p.Event == "AfterTool":
		call = geminiEnd(p.Response.Content)
	case p.Event == "Notification" && p.Notice == "ToolPermission":
		return news{kind: api.ObservedWaiting, question: p.Details.Command}
	default:
		return lifecycle(p)
	}
	call.Stamp = id(p.Timestamp)
	return toolNews(p, "run_shell_command", call)
}

// geminiEnd reads from the end, since all before the last lines is the command's
// own output.
func geminiEnd(content string) api.ShellCall {
	content = strings.TrimSuffix(strings.TrimPrefix(strings.TrimSpace(content), "<untrusted_context>\n"), "</untrusted_context>")
	if strings.HasPrefix(content, "Command moved to background") {
		return api.ShellCall{Phase: api.CallBackground}
	}
	before, line := lastLine(content)
	if !strings.HasPrefix(line, "Process Group PGID:") {
		return failed("")
	}
	if before, line = lastLine(before); strings.HasPrefix(line, "Background PIDs:") {
		_, line = lastLine(before)
	}
	if code, found := strings.CutPrefix(line, "Exit Code: "); found {
		return finished(code)
	}
	if strings.HasPrefix(line, "Signal: ") {
		return finished("")
	}
	return finished("0")
}

func geminiSetup(env environment, lake Lake) Installation {
	dir := filepath.Join(env.dir("GEMINI_CLI_HOME"), ".gemini")
	settings := filepath.Join(dir, "settings.json")
	return Installation{
		Dir: dir, MCP: lake.Registered(settings, ""), Instructions: filepath.Join(dir, "GEMINI.md"),
		Hooks: grouped(settings, lake.hookCommand("gemini"), hookSeconds*1000,
			"SessionStart", "SessionEnd", "BeforeAgent", "AfterAgent", "BeforeTool", "AfterTool", "Notification"),
	}
}
