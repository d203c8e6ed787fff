package agent

import (
	"cmp"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/lake-terminal/lake/node/config"
	"github.com/lake-terminal/lake/transport/api"
)

func claude() Provider {
	return Provider{
		Agent: config.Agent{
			Name: "claude", SessionEnv: []string{"CLAUDE_CODE_SESSION_ID", "CLAUDE_SESSION_ID"},
			Env: []string{"CLAUDECODE", "CLAUDE_CODE_ENTRYPOINT"}, Process: []string{"claude"},
		},
		Packages: []string{"/@anthropic-ai/claude-code/", "/claude/versions/"}, MCPClients: []string{"claude-code"},
		Private: []string{"CLAUDE"}, Settings: []string{"CLAUDE_CONFIG_DIR"},
		surface: claudeSurface, fromMCP: claudeCall, current: claudeConversation, hook: claudeHook,
		setup: func(path string) Installation {
			install := grouped(".claude/settings.json", hookCommand(path, "claude"), hookSeconds,
				"SessionStart", "SessionEnd", "UserPromptSubmit", "PreToolUse", "PermissionRequest",
				"PostToolUse", "PostToolUseFailure", "PostToolBatch", "Stop", "SubagentStop")
			install.Notice = "Devin is reported to skip a project's .claude/settings.json that has events which only Claude Code knows."
			return install
		},
	}
}

func claudeSurface(env environment) string {
	entry := env.get("CLAUDE_CODE_ENTRYPOINT")
	if strings.HasPrefix(entry, "sdk-") {
		return "sdk"
	}
	return map[string]string{"cli": "cli", "claude-vscode": "vscode", "claude-desktop": "desktop"}[entry]
}

func claudeCall(meta []byte) (session, callID string) {
	return "", decoded[struct {
		ID string `json:"claudecode/toolUseId"`
	}](meta).ID
}

// claudeConversation reads the note that the TUI keeps while it runs.
func claudeConversation(env environment, pid int) string {
	dir := cmp.Or(env.get("CLAUDE_CONFIG_DIR"), filepath.Join(env.get("HOME"), ".claude"))
	note, _ := os.ReadFile(filepath.Join(dir, "sessions", strconv.Itoa(pid)+".json"))
	return decoded[struct {
		ID string `json:"sessionId"`
	}](note).ID
}

type claudePayload struct {
	// Prompt is read only for the notices that Claude Code sends itself.
	Prompt     string   `json:"prompt"`
	DurationMS *float64 `json:"duration_ms"`
	Batch      []struct {
		Tool string `json:"tool_name"`
		ID   string `json:"tool_use_id"`
	} `json:"tool_calls"`
}

type claudeResponse struct {
	Interrupted    bool   `json:"interrupted"`
	BackgroundTask string `json:"backgroundTaskId"`
	// These are there when a status other than 0 was taken for success.
	Interpretation string `json:"returnCodeInterpretation"`
	Meaning        string `json:"exitMeaning"`
}

func claudeHook(p *payload) news {
	switch p.Event {
	case "PreToolUse":
		return toolNews(p, "Bash", started())
	case "PostToolUse":
		return toolNews(p, "Bash", claudeSuccess(p))
	case "PostToolUseFailure":
		first, _, _ := strings.Cut(decoded[string](p.Error), "\n")
		code, _ := strings.CutPrefix(first, "Exit code ")
		call := failed(code)
		call.DurationMS = milliseconds(p.DurationMS)
		return toolNews(p, "Bash", call)
	case "PostToolBatch":
		// A call that is listed here and has had no other news was refused.
		n := news{kind: api.ObservedWork}
		for _, call := range p.Batch {
			if call.Tool == "Bash" {
				n.calls = append(n.calls, api.ShellCall{ID: id(call.ID), Phase: api.CallAbandoned})
			}
		}
		return n
	case "Notification":
		if p.Notice == "permission_prompt" {
			return news{kind: api.ObservedWaiting}
		}
	case "UserPromptSubmit":
		if strings.HasPrefix(p.Prompt, "<task-notification>") {
			return news{kind: api.ObservedWork, calls: claudeTasks(p.Prompt)}
		}
	}
	return lifecycle(p)
}

func claudeSuccess(p *payload) (call api.ShellCall) {
	switch r := p.Response.claudeResponse; {
	case r.BackgroundTask != "":
		return api.ShellCall{Phase: api.CallBackground}
	case r.Interrupted:
		call = failed("")
	case r.Meaning != "" || r.Interpretation != "":
		call = finished("")
	default:
		call = finished("0")
	}
	call.DurationMS = milliseconds(p.DurationMS)
	return call
}

// claudeTasks reads the ends of background commands.
func claudeTasks(notice string) (calls []api.ShellCall) {
	for block := range strings.SplitSeq(notice, "</task-notification>") {
		tag := func(name string) string {
			_, rest, _ := strings.Cut(block, "<"+name+">")
			text, _, _ := strings.Cut(rest, "</"+name+">")
			return text
		}
		// The summary quotes the model's description, and then gives the code.
		summary := tag("summary")
		call := failed(afterLast(summary[strings.LastIndexByte(summary, '"')+1:], "exit code "))
		if call.ID = id(tag("tool-use-id")); call.ID != "" && strings.HasPrefix(summary, "Background command") {
			call.Background = true
			calls = append(calls, call)
		}
	}
	return calls
}
