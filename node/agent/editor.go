package agent

import (
	"slices"
	"strings"

	"github.com/lake-terminal/lake/node/config"
	"github.com/lake-terminal/lake/transport/api"
)

// editors lists VS Code last, since its forks keep its name in their paths.
func editors(custom []config.Agent) []Provider {
	editor := func(name, server string, programs ...string) Provider {
		return Provider{Agent: config.Agent{Name: name, Process: programs, IPCHook: []string{name}}, Packages: []string{server}}
	}
	forks := withCustom([]Provider{
		editor("cursor", "/.cursor-server/", "cursor"), editor("windsurf", "/.windsurf-server/", "windsurf"),
		editor("devin", "/.devin-server/", "devin"), editor("vscodium", "/.vscodium-server/", "codium", "vscodium"),
	}, custom, true)
	forks[3].IPCHook = append(forks[3].IPCHook, "codium")
	code := editor("vscode", "/.vscode-server/", "code", "code-insiders")
	code.IPCHook = []string{"code"}
	return append(forks, code)
}

// editorOf gives the editor that a process is part of. An agent that an editor has
// installed in its own folder, or that shares its name, is not part of it.
func editorOf(process api.Process, editors, providers []Provider) *Provider {
	electron := slices.ContainsFunc(process.Args, func(arg string) bool { return strings.Contains(arg, "--type=") })
	if !electron && slices.ContainsFunc(providers, func(p Provider) bool { return p.runs(process) }) {
		return nil
	}
	if i := slices.IndexFunc(editors, func(e Provider) bool { return e.runs(process) }); i >= 0 {
		return &editors[i]
	}
	return nil
}

// Editors gives what names the editor that a process is part of, or "".
func Editors(custom []config.Agent) func(api.Process) string {
	known, providers := editors(custom), withCustom(builtIn(), custom, false)
	return func(process api.Process) string {
		if editor := editorOf(process, known, providers); editor != nil {
			return editor.Name
		}
		return ""
	}
}

// editorIn reads the paths that an editor leaves in its terminals. On Linux the
// terminal's own hook has the same name in every fork, so others are read too.
func editorIn(env environment, editors []Provider) (name, variable string) {
	for _, editor := range editors {
		if i := slices.IndexFunc(editor.Env, env.has); i >= 0 {
			return editor.Name, editor.Env[i]
		}
		for _, variable := range []string{"VSCODE_IPC_HOOK", "VSCODE_IPC_HOOK_CLI", "VSCODE_GIT_ASKPASS_MAIN"} {
			// A user may well be called Devin.
			path := strings.TrimPrefix(env.get(variable), env.home())
			if parts := strings.SplitN(path, "/", 4); len(parts) == 4 && (parts[1] == "home" || parts[1] == "Users") {
				path = parts[3]
			}
			matches := func(part string) bool { return strings.Contains(strings.ToLower(path), strings.ToLower(part)) }
			if slices.ContainsFunc(editor.IPCHook, matches) {
				return editor.Name, variable
			}
		}
	}
	return "", ""
}
