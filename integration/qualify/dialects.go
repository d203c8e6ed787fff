package qualify

import "fmt"

// dialect is how a provider talks to its hooks and marks its shells. In each text,
// words in <angle brackets> are filled in.
type dialect struct {
	provider, program string
	// hookEnv and shellEnv are what its hooks and its commands inherit.
	hookEnv, shellEnv []string
	// These are payloads. An empty one is never sent.
	start, before, success, failure, end string
	// transcript is a line that it writes before it reports a call's end.
	transcript string
}

func event(name, more string) string {
	return fmt.Sprintf(`{"hook_event_name":%q,"session_id":"<session>","cwd":<cwd>%s}`, name, more)
}

func toolUse(tool, idField string) string {
	return fmt.Sprintf(`,"tool_name":%q,%q:"<call>","tool_input":{"command":"<command>"}`, tool, idField)
}

func dialects() []dialect {
	const transcript = `,"transcript_path":<transcript>`
	bash, exec, kimi := toolUse("Bash", "tool_use_id")+transcript, toolUse("exec", "tool_use_id"), toolUse("Bash", "tool_call_id")
	claude := []string{"CLAUDECODE=1", "CLAUDE_CODE_SESSION_ID=<session>"}
	cursor := func(name, more string) string {
		return fmt.Sprintf(`{"hook_event_name":%q,"conversation_id":"<session>","cursor_version":"1","workspace_roots":[<cwd>]%s}`, name, more)
	}
	shell := toolUse("Shell", "tool_use_id")
	gemini := func(name, second, result string) string {
		return event(name, `,"timestamp":"2026-01-01T00:0<code>:`+second+`.000Z","tool_name":"run_shell_command","tool_input":{"command":"<command>"}`+
			`,"tool_response":{"llmContent":"Output: (empty)\n`+result+`Process Group PGID: 7"}`)
	}
	opencode := func(name string) string {
		return `{"hook":"tool.execute.` + name + `","cwd":<cwd>,"input":{"tool":"bash","sessionID":"<session>","callID":"<call>",` +
			`"args":{"command":"<command>"}},"output":{"metadata":{"exit":<code>}}}`
	}
	devinEnd := event("PostToolUse", exec+`,"tool_response":{"success":true,"output":"Exit code: <code>"}`)
	return []dialect{{
		provider: "claude", program: "claude", hookEnv: claude, shellEnv: claude,
		start: event("SessionStart", transcript), end: event("SessionEnd", transcript), before: event("PreToolUse", bash),
		success: event("PostToolUse", bash+`,"tool_response":{"stdout":"","interrupted":false}`),
		failure: event("PostToolUseFailure", bash+`,"error":"Exit code <code>\n"`),
	}, {
		provider: "codex", program: "codex", shellEnv: []string{"CODEX_SESSION_ID=<session>", "CODEX_THREAD_ID=<session>", "CODEX_CI=1"},
		start: event("SessionStart", transcript), end: event("SessionEnd", transcript), before: event("PreToolUse", bash),
		success: event("PostToolUse", bash+`,"tool_response":""`), failure: event("PostToolUse", bash+`,"tool_response":""`),
		transcript: `{"type":"event_msg","payload":{"type":"item_completed","item":{"type":"CommandExecution","id":"<call>","exit_code":<code>}}}`,
	}, {
		provider: "cursor", program: "cursor-agent", shellEnv: []string{"CURSOR_AGENT=1", "CURSOR_CONVERSATION_ID=<session>"},
		start: cursor("sessionStart", ""), end: cursor("sessionEnd", ""), before: cursor("preToolUse", shell),
		success: cursor("postToolUse", shell+`,"tool_output":"{\"output\":\"\",\"exitCode\":0}"`),
		failure: cursor("postToolUseFailure", shell+`,"error_message":"Command failed with exit code <code>"`),
	}, {
		provider: "devin", program: "devin", shellEnv: []string{"AI_AGENT=devin_1_agent"},
		start: event("SessionStart", ""), end: event("SessionEnd", ""), before: event("PreToolUse", exec), success: devinEnd, failure: devinEnd,
	}, {
		provider: "gemini", program: "gemini", hookEnv: []string{"GEMINI_SESSION_ID=<session>", "CLAUDE_PROJECT_DIR=/"}, shellEnv: []string{"GEMINI_CLI=1"},
		start: event("SessionStart", ""), end: event("SessionEnd", ""), before: gemini("BeforeTool", "00", ""),
		success: gemini("AfterTool", "01", ""), failure: gemini("AfterTool", "01", `Exit Code: <code>\n`),
	}, {
		provider: "opencode", program: "opencode", hookEnv: []string{"OPENCODE=1"}, shellEnv: []string{"OPENCODE=1", "OPENCODE_SESSION_ID=<session>"},
		start:  `{"hook":"event","cwd":<cwd>,"event":{"type":"session.created","properties":{"sessionID":"<session>"}}}`,
		before: opencode("before"), success: opencode("after"), failure: opencode("after"),
	}, {
		provider: "kimi", program: "kimi",
		start: event("SessionStart", ""), end: event("SessionEnd", ""), before: event("PreToolUse", kimi),
		success: event("PostToolUse", kimi), failure: event("PostToolUseFailure", kimi+`,"error":"Command failed with exit code: <code>."`),
	}}
}
