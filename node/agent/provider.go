// Package agent knows the coding agents: how to recognise each, what its hooks
// say, and how they are installed. All that is special to a provider is in the
// file named after it.
//
// It is not part of Lake's Go API.
package agent

import (
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/lake-terminal/lake/node/config"
	"github.com/lake-terminal/lake/pty/environ"
	"github.com/lake-terminal/lake/pty/proctree"
	"github.com/lake-terminal/lake/transport/api"
)

// Provider is one coding agent.
type Provider struct {
	// Agent is its signature, in the form that a user's own would take.
	config.Agent
	CLI
	// Packages are parts of the path of its script, where the name says nothing.
	Packages []string
	// MCPClients are prefixes of the name that it gives an MCP server.
	MCPClients []string
	// Private are prefixes of the variables that belong to one of its runs.
	// Settings are those among them that are the user's own.
	Private, Settings []string
	// InEditor is set if an editor runs it, with no process of its own.
	InEditor bool
	// Daemon is the argument that marks a process which several terminals share.
	Daemon string

	// Subagents is set if its hooks tell them apart.
	Subagents bool

	// These are optional.
	rules []rule
	// signedOut is what its screen says then.
	signedOut string
	usage     func(env environment, conversation string) api.Usage
	surface   func(env environment) string
	// fromMCP reads a call's _meta.
	fromMCP func(meta []byte) (session, callID string)
	// current asks the running agent's own files for its conversation.
	current func(env environment, pid int) string
	// claims recognises its payload when that comes to another provider's hook.
	claims func(p *payload, env environment) bool

	// hook reads a payload. It gives no kind for one that says nothing of use.
	hook  func(p *payload) news
	setup func(env environment, lake Lake) Installation
}

// builtIn lists the providers in the order that breaks a tie between them.
func builtIn() []Provider {
	return []Provider{claude(), codex(), cursor(), devin(), gemini(), opencode(), kimi()}
}

// Names lists the providers, the user's own last.
func Names(custom []config.Agent) (names []string) {
	for _, p := range withCustom(builtIn(), custom, false) {
		names = append(names, p.Name)
	}
	return names
}

// withCustom adds a user's signatures to the providers or the editors.
func withCustom(known []Provider, custom []config.Agent, editors bool) []Provider {
	for _, c := range custom {
		if c.Editor != editors {
			continue
		}
		i := slices.IndexFunc(known, func(p Provider) bool { return p.Name == c.Name })
		if i < 0 {
			known = append(known, Provider{Agent: c, InEditor: true})
			continue
		}
		p := &known[i]
		p.SessionEnv, p.Env = append(p.SessionEnv, c.SessionEnv...), append(p.Env, c.Env...)
		p.Process, p.IPCHook = append(p.Process, c.Process...), append(p.IPCHook, c.IPCHook...)
	}
	return known
}

func find(providers []Provider, name string) *Provider {
	if i := slices.IndexFunc(providers, func(p Provider) bool { return p.Name == name }); i >= 0 {
		return &providers[i]
	}
	return nil
}

func programName(path string) string {
	name := strings.ToLower(filepath.Base(path))
	for _, suffix := range []string{".exe", ".js", ".mjs", ".py"} {
		name = strings.TrimSuffix(name, suffix)
	}
	return strings.TrimPrefix(name, ".")
}

// programArgs are a process's arguments as far as the program, or a runtime's script.
func programArgs(args []string) []string {
	if len(args) > 1 && slices.Contains([]string{"node", "bun", "deno", "python"}, strings.TrimRight(programName(args[0]), "0123456789.")) {
		return args[:2+slices.IndexFunc(args[1:], func(arg string) bool { return !strings.HasPrefix(arg, "-") })]
	}
	return args[:min(len(args), 1)]
}

// Runs reports whether a process is a built-in provider's.
func Runs(process api.Process) bool { return ProviderOf(process, nil) != "" }

// ProviderOf gives the provider whose process this is, or "".
func ProviderOf(process api.Process, custom []config.Agent) string {
	providers := signatures()
	if len(custom) > 0 {
		providers = withCustom(builtIn(), custom, false)
	}
	if i := slices.IndexFunc(providers, func(p Provider) bool { return p.runs(process) }); i >= 0 {
		return providers[i].Name
	}
	return ""
}

// SignedOut reports whether a provider's screen says that it is.
func SignedOut(provider, screen string) bool {
	p := Lookup(provider)
	return p != nil && p.signedOut != "" && strings.Contains(screen, p.signedOut)
}

var signatures = sync.OnceValue(builtIn)

// WithoutPrompts drops the arguments of the processes that are agents, since a
// prompt may be among them.
func WithoutPrompts(processes []api.Process) {
	for i, process := range processes {
		if Runs(process) {
			processes[i].Args = programArgs(process.Args)
		}
	}
}

// runs reports whether a process is this provider's. An argument counts only if
// it is a runtime's script, so that `vim claude` is no agent.
func (p *Provider) runs(process api.Process) bool {
	paths := append([]string{process.Name}, programArgs(process.Args)...)
	return slices.ContainsFunc(paths, func(path string) bool {
		named := func(name string) bool { return strings.EqualFold(name, programName(path)) }
		return slices.ContainsFunc(p.Process, named) || containsAny(path, p.Packages)
	})
}

func containsAny(text string, parts []string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

func startsWithAny(text string, prefixes []string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}

// Daemons recognise the processes that serve several terminals, which the kill of
// one session must spare.
func Daemons() []proctree.Signature {
	return []proctree.Signature{codexDaemon()}
}

// environment is a list of NAME=value.
type environment []string

func (e environment) get(name string) string { return environ.List(e).Get(name) }
func (e environment) home() string           { return environ.List(e).Home() }

// has takes NAME, or NAME=value where a final * matches anything.
func (e environment) has(marker string) bool {
	name, want, exact := strings.Cut(marker, "=")
	value := e.get(name)
	prefix, open := strings.CutSuffix(want, "*")
	return value != "" && (!exact || value == want || open && strings.HasPrefix(value, prefix))
}

// Scrub removes the variables that belong to a run of some agent, so that a new
// session is never taken for it and never gets its secrets. A person's own
// settings for an agent pass, but an agent passes on only the known ones.
func Scrub(env []string, byAgent bool, custom []config.Agent) []string {
	providers := withCustom(builtIn(), custom, false)
	return slices.DeleteFunc(slices.Clone(env), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return name == explicitAgent || name == explicitSession || name == PromptVariable || name == "AI_AGENT" || entry == "AGENT=1" ||
			slices.ContainsFunc(providers, func(p Provider) bool {
				marks := slices.ContainsFunc(p.Env, environment{entry}.has) || slices.Contains(p.SessionEnv, name)
				running := byAgent || slices.ContainsFunc(p.Env, environment(env).has)
				return marks || running && startsWithAny(name, p.Private) && !slices.Contains(p.Settings, name)
			})
	})
}
