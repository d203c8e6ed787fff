package agent

import (
	"bytes"
	"cmp"
	"context"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/lake-terminal/lake/node/attention"
	"github.com/lake-terminal/lake/transport/api"
)

// CLI is how a provider's command is found, started and resumed.
type CLI struct {
	Title string
	// Programs are its names on PATH.
	Programs []string
	// Prompt goes before a first prompt. It is nil if the TUI takes none.
	Prompt []string
	// Resume goes before a conversation's id.
	Resume []string
	// Alone keeps it out of a daemon that it would share with other terminals. It is
	// passed only to a version whose help knows it.
	Alone string
	// saved reports whether the provider's own files have a conversation.
	saved func(env environment, id string) bool
}

// Lookup gives a built-in provider, or nil.
func Lookup(name string) *Provider { return find(signatures(), name) }

// probeWait is how long a command gets to print its version or its help.
const probeWait = 10 * time.Second

// Locate gives the path of the provider's command for someone with this environment,
// or "". It also looks where installers put it, which only an rc file adds to PATH.
func (p *Provider) Locate(env []string) string {
	home := environment(env).home()
	dirs := filepath.SplitList(environment(env).get("PATH"))
	for _, dir := range []string{".local/bin", ".claude/local", ".opencode/bin", ".npm-global/bin", ".bun/bin"} {
		dirs = append(dirs, filepath.Join(home, dir))
	}
	for _, dir := range dirs {
		for _, program := range p.Programs {
			if path, err := exec.LookPath(filepath.Join(dir, program)); err == nil && filepath.IsAbs(dir) {
				return path
			}
		}
	}
	return ""
}

func probe(ctx context.Context, env []string, path, flag string) []byte {
	ctx, cancel := context.WithTimeout(ctx, probeWait)
	defer cancel()
	cmd := exec.CommandContext(ctx, path, flag)
	cmd.Env, cmd.WaitDelay = env, time.Second
	output, _ := cmd.Output() // a command that fails tells nothing
	return output
}

var versionShape = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\d+\.\d+[\w.+-]*`) })

// Installed describes every built-in provider.
func Installed(ctx context.Context, env []string) []api.Provider {
	providers := signatures()
	found := make([]api.Provider, len(providers))
	var probes sync.WaitGroup
	for i, p := range providers {
		if found[i] = (api.Provider{Name: p.Name, Title: p.Title, Path: api.Optional(p.Locate(env))}); found[i].Path != "" {
			probes.Go(func() {
				found[i].Version = api.Optional(versionShape().Find(probe(ctx, env, string(found[i].Path), "--version")))
			})
		}
	}
	probes.Wait()
	return found
}

// Command gives the words that start the provider, or that resume a conversation. They
// switch off none of its safeguards.
func (p *Provider) Command(ctx context.Context, env []string, conversation string) ([]string, error) {
	words := []string{p.Locate(env)}
	if words[0] == "" {
		return nil, api.Errorf(api.CodeNotFound, "%s is not installed: there is no %s on PATH. Install it and sign in yourself, or see: lake --providers", p.Title, p.Programs[0])
	}
	if conversation != "" {
		words = append(append(words, p.Resume...), conversation)
	}
	if p.Alone != "" && bytes.Contains(probe(ctx, env, words[0], "--help"), []byte(p.Alone)) {
		words = append(words, p.Alone)
	}
	return words, nil
}

// Saved reports whether the provider can be asked to resume a conversation.
func (p *Provider) Saved(env []string, id string) bool {
	return id != "" && id[0] != '-' && !strings.ContainsAny(id, `/\*?[`) && p.saved(env, id)
}

// dir is the folder that a variable names, or else one in the home.
func (e environment) dir(variable string, inHome ...string) string {
	return cmp.Or(e.get(variable), filepath.Join(append([]string{e.home()}, inHome...)...))
}

// matching gives the files under dir, whose own name may hold anything, that fit a pattern.
func matching(dir, pattern string) []string {
	paths, _ := fs.Glob(os.DirFS(dir), pattern) // the pattern is valid, as Saved has checked the id
	for i := range paths {
		paths[i] = filepath.Join(dir, paths[i])
	}
	return paths
}

// rule is an attention.Rule whose patterns are yet to be compiled.
type rule struct{ state, kind, title, screen, status string }

// commonRules hold for every agent, after its own.
var commonRules = []rule{
	{state: api.AgentWorking, status: `\bstate=working\b`},
	{state: api.AgentDone, status: `\bstate=(done|idle)\b`},
}

var compiledRules sync.Map

// Rules read a provider's state from its terminal.
func Rules(provider string) []attention.Rule {
	if rules, done := compiledRules.Load(provider); done {
		return rules.([]attention.Rule)
	}
	compile := func(pattern string) *regexp.Regexp {
		if pattern == "" {
			return nil
		}
		return regexp.MustCompile(pattern)
	}
	var rules []attention.Rule
	p := Lookup(provider)
	for _, r := range slices.Concat(cmp.Or(p, &Provider{}).rules, commonRules) {
		rules = append(rules, attention.Rule{State: r.state, Kind: r.kind, Title: compile(r.title), Screen: compile(r.screen), Status: compile(r.status)})
	}
	if p != nil {
		compiledRules.Store(provider, rules)
	}
	return rules
}

// Conversation asks a running agent's own files which conversation it is in, or gives "".
func Conversation(provider string, env []string, pid int) string {
	if p := Lookup(provider); p != nil && p.current != nil {
		return id(p.current(env, pid))
	}
	return ""
}
