package agent

import (
	"encoding/json"

	"github.com/lake-terminal/lake/pty/shell"
)

// Layout is how Lake's entries sit in a provider's file.
type Layout string

// The layouts. In all but the last, Lake adds one entry for each event after those
// that are there, and removes just the entries whose command is Command.
const (
	// LayoutGroups is JSON: hooks.EVENT is a list of groups, each with a list of hooks.
	LayoutGroups Layout = "groups"
	// LayoutFlat is JSON: hooks.EVENT is a list of hooks.
	LayoutFlat Layout = "flat"
	// LayoutTables is TOML: one [[hooks]] table for each event.
	LayoutTables Layout = "tables"
	// LayoutOwn is a file that is all Lake's, and is removed whole.
	LayoutOwn Layout = "own"
)

// Installation says how a provider's hooks are installed and removed.
type Installation struct {
	// Path is the provider's file, relative to the user's home.
	Path   string
	Layout Layout
	Events []string
	// Command is each entry's shell command. It succeeds even if the binary has gone.
	Command string
	// Content is the whole file, for a user who has none.
	Content string
	// Notice is what the user must be told, if anything.
	Notice string
}

// Setup describes the hooks that have a provider call the lake binary at path.
func Setup(provider, path string) (Installation, bool) {
	p := find(builtIn(), provider)
	if p == nil {
		return Installation{}, false
	}
	return p.setup(path), true
}

func hookCommand(path, provider string) string {
	return shell.Posix.Quote(path) + " --hook " + provider + " 2>/dev/null || true"
}

type hookEntry struct {
	Type    string `json:"type,omitempty"`
	Command string `json:"command"`
	Timeout int    `json:"timeout"`
}

type hookGroup struct {
	Hooks []hookEntry `json:"hooks"`
}

type hooksFile[Entry hookEntry | hookGroup] struct {
	Version int                `json:"version,omitempty"`
	Hooks   map[string][]Entry `json:"hooks"`
}

func hooksJSON[Entry hookEntry | hookGroup](version int, events []string, entry Entry) string {
	file := hooksFile[Entry]{Version: version, Hooks: map[string][]Entry{}}
	for _, event := range events {
		file.Hooks[event] = []Entry{entry}
	}
	text, _ := json.MarshalIndent(file, "", "  ") // plain data cannot fail
	return string(text) + "\n"
}

// hookSeconds is the time-out that hooks are given. Codex allows no more for some.
const hookSeconds = 3

// grouped is an installation in the layout that Claude Code began.
func grouped(file, command string, timeout int, events ...string) Installation {
	group := hookGroup{Hooks: []hookEntry{{Type: "command", Command: command, Timeout: timeout}}}
	return Installation{Path: file, Layout: LayoutGroups, Events: events, Command: command, Content: hooksJSON(0, events, group)}
}
