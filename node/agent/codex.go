package agent

import (
	"bytes"
	"io"
	"os"
	"path/filepath"

	"github.com/lake-terminal/lake/node/config"
	"github.com/lake-terminal/lake/pty/proctree"
	"github.com/lake-terminal/lake/transport/api"
)

func codex() Provider {
	return Provider{
		Agent: config.Agent{
			Name: "codex", SessionEnv: []string{"CODEX_SESSION_ID", "CODEX_THREAD_ID"},
			Env: []string{"CODEX_TOOL_CALL_ID", "CODEX_CI", "CODEX_SANDBOX"}, Process: []string{"codex"},
		},
		Packages: []string{"/@openai/codex/bin/"}, MCPClients: []string{"codex"}, Daemon: "app-server",
		Private: []string{"CODEX_"}, Settings: []string{"CODEX_HOME"},
		CLI: CLI{
			Title: "Codex", Programs: []string{"codex"}, Prompt: []string{"--"}, Resume: []string{"resume"}, Alone: "--no-daemon",
			saved: func(env environment, id string) bool {
				return len(matching(env.dir("CODEX_HOME", ".codex"), "sessions/*/*/*/rollout-*-"+id+".jsonl*")) > 0
			},
		},
		Subagents: true, usage: codexUsage, signedOut: "Sign in with ChatGPT",
		rules: []rule{
			{state: api.AgentWaiting, kind: api.EpisodePermission, screen: `(?m)^(› )?1\. Yes[\s\S]*^Press enter to confirm or esc to cancel\z`},
			{state: api.AgentWaiting, kind: api.EpisodeInput, title: `^\[ . \] Action Required`},
			{state: api.AgentWaiting, kind: api.EpisodeInput, screen: `(?m)^› \d\. [\s\S]*^(Press )?enter\S* (to )?(confirm|continue).*\z`},
		},
		fromMCP: codexCall, hook: codexHook,
		setup: codexSetup,
	}
}

func codexDaemon() proctree.Signature {
	return proctree.Signature{Program: "codex", Args: []string{"app-server", "--managed-daemon"}}
}

func codexCall(meta []byte) (session, callID string) {
	call := decoded[struct {
		Session string `json:"sessionId"`
		ID      string `json:"callId"`
	}](meta)
	return call.Session, call.ID
}

func codexHook(p *payload) (n news) {
	switch p.Event {
	case "PreToolUse":
		n = toolNews(p, "Bash", started())
	case "PostToolUse":
		// It looks the same whatever the status, which is only in the transcript.
		n = toolNews(p, "Bash", finished(""))
	default:
		return lifecycle(p)
	}
	n.transcript = p.Transcript
	return n
}

// codexUsage tries each state database, since the number in that name is a version.
func codexUsage(env environment, conversation string) api.Usage {
	usage := api.Usage{Source: "its state database has no such conversation"}
	for _, path := range matching(env.dir("CODEX_HOME", ".codex"), "state_*.sqlite") {
		if queryRow(path, `SELECT tokens_used FROM threads WHERE id = ?`, conversation, &usage.Tokens) {
			usage.Source = "its state database"
		}
	}
	return usage
}

// transcriptTail is how much of a transcript's end is searched.
const transcriptTail = 8 << 20

// LookUpExitCode finds one call's exit code in a Codex transcript, and keeps
// nothing else of it. It gives nil if that is not there, or not there yet.
func LookUpExitCode(transcript, callID string) *int {
	info, err := os.Stat(transcript)
	if err != nil || !info.Mode().IsRegular() {
		return nil
	}
	file, err := os.Open(transcript)
	if err != nil {
		return nil
	}
	defer func() { _ = file.Close() }()
	// The line is nearly always among the last, so the search widens from there.
	for size := int64(64 << 10); ; size *= 16 {
		size = min(size, transcriptTail, info.Size())
		tail, _ := io.ReadAll(io.NewSectionReader(file, info.Size()-size, size))
		if code := exitCodeIn(tail, callID); code != nil || size == min(transcriptTail, info.Size()) {
			return code
		}
	}
}

func exitCodeIn(transcript []byte, callID string) *int {
	type entry struct {
		Type    string `json:"type"`
		Payload struct {
			Type string `json:"type"`
			Item struct {
				Type     string `json:"type"`
				ID       string `json:"id"`
				ExitCode *int   `json:"exit_code"`
			} `json:"item"`
		} `json:"payload"`
	}
	for line := range bytes.Lines(transcript) {
		if !bytes.Contains(line, []byte(callID)) || !bytes.Contains(line, []byte("CommandExecution")) {
			continue
		}
		e := decoded[entry](line)
		if item := e.Payload.Item; e.Type == "event_msg" && e.Payload.Type == "item_completed" && item.Type == "CommandExecution" && item.ID == callID {
			return item.ExitCode
		}
	}
	return nil
}

func codexSetup(env environment, lake Lake) Installation {
	dir := env.dir("CODEX_HOME", ".codex")
	hooks := grouped(filepath.Join(dir, "hooks.json"), lake.hookCommand("codex"), hookSeconds,
		"SessionStart", "SessionEnd", "UserPromptSubmit", "PreToolUse", "PermissionRequest", "PostToolUse", "Stop", "Interrupt", "SubagentStart", "SubagentStop")
	hooks.Notice = "Codex skips its new hooks until you trust them: start codex, and accept its review"
	entry := "command = " + encode(lake.Path) + "\nargs = [\"--mcp\"]\n"
	if lake.Home != "" {
		entry += "env = { LAKE_HOME = " + encode(lake.Home) + " }\n"
	}
	return Installation{
		Dir: dir, Hooks: hooks, MCP: Registration{Path: filepath.Join(dir, "config.toml"), Key: "mcp_servers", Entry: entry},
		Instructions: firstThere(filepath.Join(dir, "AGENTS.override.md"), filepath.Join(dir, "AGENTS.md")),
	}
}
