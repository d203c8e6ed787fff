package qualify

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lake-terminal/lake/transport/api"
)

// actor is one caller: a stand-in for an agent, or with no dialect a person.
type actor struct {
	name string
	dialect
	// env is what it is started with.
	env []string
	// under are the programs above it, outermost first, each with its arguments.
	under []string
	// hookName is the provider whose hook it calls, if that is not its own.
	hookName string
	args     string
	// conversation is its own id, and want is what Lake should make of it.
	conversation string
	want         identity
}

// editorHooks are paths of the kind that each editor leaves in VSCODE_IPC_HOOK.
var editorHooks = [][2]string{
	{"vscode", "Code"}, {"cursor", "Cursor"}, {"windsurf", "Windsurf"}, {"devin", "Devin"}, {"vscodium", "VSCodium"},
}

func inEditor(folder string) string {
	return "VSCODE_IPC_HOOK=/opt/.config/" + folder + "/1.99-main.sock"
}

// matrix lists the callers that concern a provider, or with "all" every one. They
// all work in one directory.
func matrix(provider string) ([]actor, error) {
	var actors []actor
	known := map[string]dialect{}
	var names []string
	add := func(a actor, surface string) {
		if a.conversation = fmt.Sprint("conversation-", len(actors)+1); a.provider != "" && a.want.provider == "" {
			a.want = identity{a.provider, a.conversation, surface}
		}
		actors = append(actors, a)
	}
	for _, d := range dialects() {
		known[d.provider], names = d, append(names, d.provider)
		add(actor{name: d.provider + " in a terminal", dialect: d}, "")
		add(actor{name: d.provider + ", a second conversation", dialect: d}, "")
		for _, editor := range editorHooks {
			add(actor{name: d.provider + " in " + editor[0], dialect: d, env: []string{inEditor(editor[1])}}, editor[0])
		}
	}
	claude, codex := known["claude"], known["codex"]
	for _, entry := range [][2]string{{"cli", "cli"}, {"claude-vscode", "vscode"}, {"claude-desktop", "desktop"}, {"sdk-ts", "sdk"}} {
		add(actor{name: "claude from " + entry[0], dialect: claude, env: []string{"CLAUDE_CODE_ENTRYPOINT=" + entry[0]}}, entry[1])
	}

	fromClaude := []string{"CLAUDECODE=1", "CLAUDE_CODE_SESSION_ID=outer"}
	for _, d := range dialects() {
		add(actor{name: d.provider + " started by claude", dialect: d, env: fromClaude, under: []string{"claude"}}, "")
	}
	add(actor{name: "claude started by codex", dialect: claude, env: []string{"CODEX_SESSION_ID=outer", "CODEX_CI=1"}, under: []string{"codex"}}, "")
	add(actor{
		name: "codex under another's daemon", dialect: codex, args: "app-server --managed-daemon", under: []string{"claude"},
		env: append([]string{"LAKE_AGENT=first-terminal", inEditor("Code")}, fromClaude...),
	}, "")
	for _, name := range []string{"cursor", "devin"} {
		add(actor{name: name + " calling claude's hook", dialect: known[name], hookName: "claude", env: []string{"DEVIN_PROJECT_DIR=/"}}, "")
	}
	add(actor{
		name: "claude with LAKE_AGENT", dialect: claude, env: []string{"LAKE_AGENT=reviewer", "LAKE_AGENT_SESSION=review-1"},
		want: identity{"reviewer", "review-1", ""},
	}, "")

	add(actor{name: "a person"}, "")
	add(actor{name: "a person in an editor", env: []string{inEditor("Cursor")}, under: []string{"cursor"}}, "")
	add(actor{name: "a person in an editor that claude opened", env: append([]string{inEditor("Code")}, fromClaude...), under: []string{"claude", "code"}}, "")

	if provider == "all" {
		return actors, nil
	}
	if !slices.Contains(names, provider) {
		return nil, api.Errorf(api.CodeInvalid, "there is no provider %.40q. Use all, or one of: %s", provider, strings.Join(names, ", "))
	}
	return slices.DeleteFunc(actors, func(a actor) bool { return a.provider != provider && a.provider != "" }), nil
}
