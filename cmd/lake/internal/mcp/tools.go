package mcp

import (
	"errors"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

const instructions = `Lake keeps real terminals that outlive this conversation, and that a person can attach to.
Start with lake_exec: it starts a session if there is none, and the directory and variables last from call to call.
Give a server or another long job a session of its own with lake_new. Use lake_send for REPLs, prompts and full-screen programs.
Never ask for a password or type one: ask the person to run "lake SESSION_ID" and type it there, and call lake_wait.
Secrets in results are shown as [REDACTED].`

const readOnlyInstructions = `Lake keeps real terminals and the history of their commands. This server can only read them.
Secrets in results are shown as [REDACTED].`

func (s *server) addTools() error {
	reads := &sdk.ToolAnnotations{ReadOnlyHint: true, IdempotentHint: true, DestructiveHint: new(false), OpenWorldHint: new(false)}
	// Whatever can start a command can do anything that a shell can.
	runs := &sdk.ToolAnnotations{DestructiveHint: new(true), OpenWorldHint: new(true)}

	err := errors.Join(
		add(s, sdk.Tool{
			Name: "lake_sessions", Title: "List sessions", Annotations: reads,
			Description: "List every host's live sessions, and then those that ended in the last day, with their directory, running command and agent.",
		}, (*call).sessions),
		add(s, sdk.Tool{
			Name: "lake_output", Title: "Read output", Annotations: reads,
			Description: "Read the last lines of a session's terminal, or with cursor what came since an earlier read. " +
				"With command_id, read one page of that lake_exec's full output, also while it runs.",
		}, (*call).output),
		add(s, sdk.Tool{
			Name: "lake_commands", Title: "List commands", Annotations: reads,
			Description: "List recent commands, newest first, with their exit codes and who ran them.",
		}, (*call).commands),
		add(s, sdk.Tool{
			Name: "lake_events", Title: "List events", Annotations: reads,
			Description: "List recent events, oldest first: sessions and commands that started or ended, and agents' changes of state.",
		}, (*call).events),
	)
	if s.readOnly {
		return err
	}
	return errors.Join(err,
		add(s, sdk.Tool{
			Name: "lake_exec", Title: "Run a command", Annotations: runs,
			Description: "Run a command in a persistent shell on a real terminal, and get its output and exit code. cd and export last. " +
				"Starts a session if there is none. A command that outlasts the timeout keeps running, and comes back with state \"running\": follow it with lake_wait. " +
				"Long output keeps its start and end, and lake_output pages the rest.",
		}, (*call).exec),
		add(s, sdk.Tool{
			Name: "lake_send", Title: "Type into a session", Annotations: runs,
			Description: "Type text, then Enter, then keys into whatever a session is running, such as a REPL, a prompt or a full-screen program, and get the screen once it settles. " +
				"Multi-line text is one paste, submitted once. With no text or keys it only shows the screen.",
		}, (*call).send),
		add(s, sdk.Tool{
			Name: "lake_wait", Title: "Wait for a session", Annotations: reads,
			Description: "Wait until a session's command exits, its output pauses or matches, or its agent's turn ends. " +
				"State \"running\" means that the timeout came first. It interrupts nothing.",
		}, (*call).wait),
		add(s, sdk.Tool{
			Name: "lake_new", Title: "Start a session", Annotations: runs,
			Description: "Start a shell session that outlives this conversation, optionally with a first command such as a server. It returns without waiting for the command.",
		}, (*call).create),
		add(s, sdk.Tool{
			Name: "lake_launch", Title: "Launch an agent", Annotations: runs,
			Description: "Start another coding agent in a session of its own, optionally in a separate git worktree, and give it a task. Follow it with lake_wait until \"turn\".",
		}, (*call).launch),
		add(s, sdk.Tool{
			Name: "lake_kill", Title: "Kill a session",
			Annotations: &sdk.ToolAnnotations{DestructiveHint: new(true), OpenWorldHint: new(false)},
			Description: "End a session and every process in it. To interrupt only its command, call lake_send with keys [\"C-c\"].",
		}, (*call).kill),
		add(s, sdk.Tool{
			Name: "lake_default", Title: "Set the default session",
			Annotations: &sdk.ToolAnnotations{IdempotentHint: true, DestructiveHint: new(false), OpenWorldHint: new(false)},
			Description: "Choose the session that these tools use when session_id is left out.",
		}, (*call).setDefault),
	)
}
