package cli

import (
	"context"
	"slices"
)

// arity is what follows a flag.
type arity int

const (
	noValue arity = iota
	oneValue
	// maybeValue takes the next word, if there is one.
	maybeValue
	// theRest takes all the words that are left.
	theRest
	// maybeRest is theRest, but there may be none.
	maybeRest
	// operands takes the words among the flags that follow, and a command after "--".
	operands
)

// flag is one row of the table that parsing and help both read. An action has
// run; any other flag is an option.
type flag struct {
	name, short string
	value       string
	arity       arity
	help        string
	group       string
	// list marks an option that may be repeated, or take several values with commas.
	list bool

	run func(*app, context.Context) error
	// options are those that an action takes, beside --json.
	options []string
	// session marks an action that needs a session, and an option that makes the
	// word before it one.
	session bool
	// local actions are not served over SSH.
	local bool
	// rescue actions work even when a config file is broken.
	rescue bool
	// offline actions need no node to be running.
	offline bool
}

// The groups of the manual.
const (
	groupSessions = "sessions"
	groupInside   = "exec"
	groupHistory  = "history"
	groupSSH      = "ssh"
	groupNode     = "node"
)

func createOptions(more ...string) []string {
	return append([]string{"--name", "--cwd", "--shell", "--login", "--size", "--backend", "--host"}, more...)
}

// flags is a function so that a run which needs no table builds none.
func flags() []flag {
	return slices.Concat(sessionFlags(), insideFlags(), historyFlags(), agentFlags(), launchFlags(), worktreeFlags(), attentionFlags(),
		dashboardFlags(), hostFlags(), runnerFlags(), sshFlags(), linkFlags(), installFlags(), nodeFlags())
}

func inGroup(group string, rows ...flag) []flag {
	for i := range rows {
		rows[i].group = group
	}
	return rows
}

func sessionFlags() []flag {
	return inGroup(groupSessions,
		flag{name: "--new", run: (*app).newDetached, options: createOptions(), help: "start a session without attaching, and print its id"},
		flag{name: "--ensure", run: (*app).ensure, options: createOptions(), help: "print the id of the session with that --name, starting it if need be"},
		flag{name: "--view", run: (*app).view, session: true, rescue: true, help: "attach without typing or resizing"},
		flag{name: "--beside", run: (*app).beside, session: true, options: createOptions(), help: "start a shell with that session's directory and PORT"},
		flag{name: "--resume", run: (*app).resume, session: true, options: createOptions("--fresh"), help: "start a new shell where an ended session was, with its agent's conversation"},
		flag{name: "--resume-all", run: (*app).resumeAll, options: []string{"--host"}, help: "resume the sessions that the last reboot ended"},
		flag{name: "--archive", run: (*app).mark, session: true, help: "move it under Archived; nothing in it is touched"},
		flag{name: "--unarchive", run: (*app).mark, session: true, help: "move it back"},
		flag{name: "--rename", value: "NAME", arity: oneValue, run: (*app).rename, session: true, help: "give the session another name"},
		flag{name: "--stop", run: (*app).stop, session: true, rescue: true, help: "end all its processes, and keep it under Recent"},
		flag{name: "--kill", run: (*app).kill, session: true, rescue: true, help: "end all its processes, and drop it from the lists"},
		flag{name: "--list", run: (*app).list, options: []string{"--all", "--search", "--host"}, help: "list this machine's live sessions, and those that ended in the last day"},
		flag{name: "--status", run: (*app).status, options: []string{"--local-only"}, help: "show every host and its sessions"},
		flag{name: "--name", value: "NAME", arity: oneValue, help: "the session's name; alone, attach to it or else start it"},
		flag{name: "--cwd", value: "DIR", arity: oneValue, help: "start there, not in the current directory"},
		flag{name: "--shell", value: "SHELL", arity: oneValue, help: "run this shell, not the configured one or $SHELL"},
		flag{name: "--login", help: "run it as a login shell"},
		flag{name: "--size", value: "COLSxROWS", arity: oneValue, help: "its size until a terminal attaches (default: yours, or 80x24)"},
		flag{name: "--backend", value: "NAME", arity: oneValue, help: "what keeps the terminal: native (on Windows, conpty) or tmux"},
		flag{name: "--host", value: "HOST", arity: oneValue, help: "the machine, as lake --hosts names it"},
		flag{name: "--fresh", help: "start the agent anew, and not its old conversation"},
		flag{name: "--all", help: "list older ended sessions too"},
		flag{name: "--local-only", help: "ask no other machine"},
	)
}

func insideFlags() []flag {
	return inGroup(groupInside,
		flag{name: "--exec", value: "CMD...", arity: theRest, run: (*app).exec, session: true, options: []string{"--timeout", "--raw", "--pipe"},
			help: "run in the session's own shell, and exit with its status"},
		flag{name: "--send", value: "TEXT...|-", arity: theRest, run: (*app).send, session: true, options: []string{"--no-enter", "--if-waiting"},
			help: "type the text, or stdin, and then Enter"},
		flag{name: "--send-key", value: "KEY...", arity: theRest, run: (*app).sendKeys, session: true, options: []string{"--if-waiting"},
			help: "press keys, named as in tmux: Enter C-c Escape Up Tab F5 M-x"},
		flag{name: "--output", run: (*app).output, session: true, options: []string{"--lines", "--screen", "--raw"},
			help: "print the scrollback and the screen"},
		flag{name: "--wait", value: "WHAT", arity: oneValue, run: (*app).wait, session: true, options: []string{"--timeout"},
			help: "block until exit, idle, turn or match=REGEX"},
		flag{name: "--timeout", value: "TIME", arity: oneValue, session: true, help: "stop waiting then, with status 124; the command keeps running"},
		flag{name: "--raw", session: true, help: "keep colours and other escape sequences"},
		flag{name: "--pipe", session: true, help: "connect stdin, stdout and stderr byte for byte"},
		flag{name: "--no-enter", session: true, help: "do not press Enter after the text"},
		flag{name: "--lines", value: "N", arity: oneValue, session: true, help: "only the last N lines"},
		flag{name: "--screen", session: true, help: "only the visible rows, one line each"},
	)
}

func historyFlags() []flag {
	return inGroup(groupHistory,
		flag{name: "--history", run: (*app).history, help: "list commands, newest first",
			options: []string{"--session", "--provider", "--failed", "--since", "--search", "--limit", "--host", "--local-only"}},
		flag{name: "--events", run: (*app).events, help: "list events, oldest first",
			options: []string{"--type", "--session", "--after", "--limit", "--host", "--local-only"}},
		flag{name: "--subscribe", run: (*app).subscribe, help: "print events as they happen, as JSON Lines",
			options: []string{"--type", "--session", "--after", "--host", "--local-only"}},
		flag{name: "--purge", run: (*app).purge, local: true, help: "apply retention now"},
		flag{name: "--session", value: "SESSION", arity: oneValue, help: "only that session"},
		flag{name: "--provider", value: "NAME", arity: oneValue, help: "only that agent's commands"},
		flag{name: "--failed", help: "only commands that are known to have failed"},
		flag{name: "--since", value: "TIME", arity: oneValue, help: "only the last 10m, 2h or 7d, or since a date"},
		flag{name: "--search", value: "TEXT", arity: oneValue, help: "only commands, or sessions, that contain the text"},
		flag{name: "--type", value: "PREFIX", arity: oneValue, help: "only events whose type starts so"},
		flag{name: "--after", value: "CURSOR", arity: oneValue, help: "only events after an event's, or a status's, cursor"},
		flag{name: "--limit", value: "N", arity: oneValue, help: "at most N rows (default 100)"},
	)
}

func sshFlags() []flag {
	return inGroup(groupSSH,
		flag{name: "--listen", value: "ADDR|off", arity: oneValue, run: (*app).listen, local: true, rescue: true,
			help: "open or close the SSH port; the choice is remembered"},
		flag{name: "--authorize", value: "FILE|-", arity: oneValue, run: (*app).authorize, local: true,
			options: []string{"--read-only", "--session", "--ttl", "--allow-relay"}, help: "let public keys log in; --session confines them to one"},
		flag{name: "--keys", run: (*app).keys, local: true, rescue: true, help: "list the keys that may log in"},
		flag{name: "--revoke", value: "FINGERPRINT", arity: oneValue, run: (*app).revoke, local: true, rescue: true,
			help: "remove a key or an invitation, and end its connections"},
		flag{name: "--identity", run: (*app).identity, local: true, help: "print this node's public key"},
		flag{name: "--read-only", help: "the keys may watch, but not type or change anything"},
		flag{name: "--allow-relay", help: "the keys may reach this node's hosts and runners through it"},
		flag{name: "--ttl", value: "TIME", arity: oneValue, help: "the keys, the token or the link expire after that long"},
	)
}

func nodeFlags() []flag {
	return inGroup(groupNode,
		flag{name: "--node", run: (*app).serve, local: true, rescue: true, offline: true, help: "run the node in the foreground"},
		flag{name: "--node-stop", run: (*app).stopNode, local: true, rescue: true, offline: true, help: "stop the node; sessions live on"},
		flag{name: "--node-restart", run: (*app).restartNode, local: true, rescue: true, help: "restart the node; sessions live on"},
		flag{name: "--repair", run: (*app).repair, local: true, rescue: true, help: "check all of lake.db; if it is damaged, set it aside and keep what can be read"},
		flag{name: "--version", short: "-V", run: (*app).version, offline: true, help: "print the version"},
		flag{name: "--help", value: "[TOPIC]", arity: maybeValue, run: (*app).manual, offline: true, help: "print this manual, or one topic of it"},
		flag{name: "-h", run: (*app).summary, offline: true, help: "print a summary on one screen"},
		flag{name: "--json", session: true, help: "report as JSON"},
	)
}

// attachAction is what happens when no action is named.
func attachAction() flag {
	return flag{name: "attaching", run: (*app).attachOrCreate, options: createOptions(), rescue: true}
}
