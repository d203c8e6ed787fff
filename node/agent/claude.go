package agent

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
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
		CLI: CLI{
			Title: "Claude Code", Programs: []string{"claude"}, Prompt: []string{"--"}, Resume: []string{"--resume"},
			saved: func(env environment, id string) bool {
				return len(matching(env.dir("CLAUDE_CONFIG_DIR", ".claude"), "projects/*/"+id+".jsonl")) > 0
			},
		},
		Subagents: true, usage: claudeUsage, signedOut: "Not logged in",
		// Its title starts with a spinner while it works, and with a star otherwise.
		rules: []rule{
			{state: api.AgentWaiting, kind: api.EpisodePermission, screen: `(?m)^Do you want to .*\?$[\s\S]*^(❯ )?1\. Yes[\s\S]*^(❯ )?\d\. No.*(\n.*){0,3}\z`},
			{state: api.AgentWaiting, kind: api.EpisodeInput, screen: `(?i)enter to (confirm|select).*esc to \w+\z`},
			{state: api.AgentWorking, title: `^[◐-◓\x{2801}-\x{28ff}] `},
			{state: api.AgentDone, title: `^✳ `},
		},
		surface: claudeSurface, fromMCP: claudeCall, current: claudeConversation, hook: claudeHook,
		setup: claudeSetup,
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
	note, _ := os.ReadFile(filepath.Join(env.dir("CLAUDE_CONFIG_DIR", ".claude"), "sessions", strconv.Itoa(pid)+".json"))
	return decoded[struct {
		ID string `json:"sessionId"`
	}](note).ID
}

type claudePayload struct {
	claudeStatus
	// Prompt is read only for the notices that Claude Code sends itself.
	Prompt     string   `json:"prompt"`
	DurationMS *float64 `json:"duration_ms"`
	Tasks      *[]struct {
		ID   string `json:"id"`
		Type string `json:"type"`
	} `json:"background_tasks"`
	Batch []struct {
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
	case "Stop":
		n := lifecycle(p)
		if p.Tasks != nil {
			n.running = &[]string{}
			for _, task := range *p.Tasks {
				if task.Type == "subagent" {
					*n.running = append(*n.running, id(task.ID))
				}
			}
		}
		return n
	case "":
		return claudeStatusLine(p.claudeStatus)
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

// claudeStatus is what a status line is given. Its token counts are those of the last
// request alone, and so are left out.
type claudeStatus struct {
	Cost struct {
		USD *float64 `json:"total_cost_usd"`
	} `json:"cost"`
	Context struct {
		Percent *float64 `json:"used_percentage"`
	} `json:"context_window"`
	Limits map[string]struct {
		Percent *float64 `json:"used_percentage"`
	} `json:"rate_limits"`
}

func claudeStatusLine(status claudeStatus) news {
	if status.Cost.USD == nil {
		return news{}
	}
	usage := &api.Usage{State: api.UsageAvailable, Source: "its status line", CostUSD: status.Cost.USD, ContextPercent: status.Context.Percent, Limits: []api.UsageLimit{}}
	for _, name := range slices.Sorted(maps.Keys(status.Limits)) {
		if percent := status.Limits[name].Percent; percent != nil && len(usage.Limits) < 8 {
			usage.Limits = append(usage.Limits, api.UsageLimit{Name: id(name), UsedPercent: *percent})
		}
	}
	return news{kind: api.ObservedUsage, usage: usage}
}

// claudeUsage reads what it notes for a project's last conversation when it exits.
func claudeUsage(env environment, conversation string) api.Usage {
	text, _ := os.ReadFile(filepath.Join(env.dir("CLAUDE_CONFIG_DIR"), ".claude.json"))
	for _, project := range decoded[struct {
		Projects map[string]struct {
			Session string   `json:"lastSessionId"`
			Cost    *float64 `json:"lastCost"`
		} `json:"projects"`
	}](text).Projects {
		if project.Session == conversation && conversation != "" {
			return api.Usage{Source: ".claude.json, as of its last exit", CostUSD: project.Cost}
		}
	}
	return api.Usage{Source: "it tells only its status line while it runs. Make that: lake --statusline [YOUR COMMAND]"}
}

func claudeSetup(env environment, lake Lake) Installation {
	dir := env.dir("CLAUDE_CONFIG_DIR", ".claude")
	mcp := lake.Registered(filepath.Join(env.dir("CLAUDE_CONFIG_DIR"), ".claude.json"), "stdio")
	// A running Claude Code rewrites that file, and its own command takes turns with it.
	mcp.Add, mcp.Remove = []string{"mcp", "add-json", "--scope", "user", ServerName, mcp.Entry}, []string{"mcp", "remove", "--scope", "user", ServerName}
	return Installation{
		Dir: dir, MCP: mcp, Instructions: filepath.Join(dir, "CLAUDE.md"),
		Hooks: grouped(filepath.Join(dir, "settings.json"), lake.hookCommand("claude"), hookSeconds,
			"SessionStart", "SessionEnd", "UserPromptSubmit", "PreToolUse", "PermissionRequest",
			"PostToolUse", "PostToolUseFailure", "PostToolBatch", "Stop", "SubagentStart", "SubagentStop"),
	}
}
