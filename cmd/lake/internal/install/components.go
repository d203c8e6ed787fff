package install

import (
	"fmt"
	"io/fs"

	"github.com/lake-terminal/lake/cmd/lake/internal/install/edit"
	"github.com/lake-terminal/lake/node/agent"
)

// The components that other code names.
const (
	Hooks    = "hooks"
	MCP      = "mcp"
	launcher = "launcher"
	portName = "port-name"
)

const presetMinimal, presetDefault, presetFull = "minimal", "default", "full"

// presets are in order: each has all of the one before.
func presets() []string { return []string{presetMinimal, presetDefault, presetFull} }

// Component is a part of an installation.
type Component struct {
	Name, Does string
	// preset is the smallest that has it, if any does.
	preset string
	wish   func(*wishes)
}

// Components lists them all.
func Components() []Component {
	return []Component{
		{launcher, "put lake in ~/.local/bin, with completions and a man page", presetMinimal, (*wishes).launcher},
		{Hooks, "record each command that your agents run", presetDefault, (*wishes).hooks},
		{MCP, "give your agents Lake's MCP tools", presetDefault, (*wishes).mcp},
		{"routing", "tell agents and editors to run long work in Lake", presetDefault, (*wishes).routing},
		{"uri", "open lake-terminal:// links", presetDefault, (*wishes).uri},
		{"shell", "record commands in ordinary terminals too", presetFull, (*wishes).shell},
		{"tmux", "install tmux if it is missing, for --backend tmux", presetFull, (*wishes).tmux},
		{"node", "start the node at login", presetFull, (*wishes).node},
		{"web", "start the web dashboard at login", presetFull, (*wishes).web},
		{portName, "name the port in /etc/services, for ssh -p lake (needs root)", "", (*wishes).portName},
	}
}

// Names lists the components' names.
func Names() (names []string) {
	for _, c := range Components() {
		names = append(names, c.Name)
	}
	return names
}

// wishes gathers what the chosen components want.
type wishes struct {
	Machine
	chosen []string
	// lake is what everything is set up to call.
	lake agent.Lake
	mode string

	component string
	items     []item
	problems  []Problem
	notes
}

// report has what the components say, whatever the files hold.
func (w *wishes) report() Report {
	return Report{Components: w.chosen, Changes: []Change{}, Notes: append(notes{}, w.notes...), Problems: append([]Problem{}, w.problems...)}
}

// add gives the item, for its commands to be filled in.
func (w *wishes) add(path string, entry edit.Entry) *item {
	w.items = append(w.items, item{Component: w.component, Entry: entry, path: path})
	return &w.items[len(w.items)-1]
}

func (w *wishes) entry(path string, entry edit.Entry) *item { return w.add(resolve(path), entry) }

func (w *wishes) file(path, content string, mode fs.FileMode) *item {
	i := w.add(resolveFolder(path), edit.Entry{Kind: wholeFile, Mark: digest(content)})
	i.content, i.mode = content, mode
	return i
}

func (w *wishes) link(path, target string) {
	w.file(path, target, fs.ModeSymlink).Entry = edit.Entry{Kind: symlink, Text: target}
}

// setting is made by commands, which run again whenever they change.
func (w *wishes) setting(name string, do, undo [][]string) {
	i := w.add(name, edit.Entry{Kind: setting, Text: digest(fmt.Sprintf("%q", do))})
	i.then, i.Undo = do, undo
}

func (w *wishes) problemf(format string, args ...any) {
	w.problems = append(w.problems, Problem{[]string{w.component}, fmt.Sprintf(format, args...)})
}
