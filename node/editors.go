package node

import (
	"os"

	"github.com/lake-terminal/lake/node/agent"
	"github.com/lake-terminal/lake/node/config"
	"github.com/lake-terminal/lake/pty/proctree"
	"github.com/lake-terminal/lake/pty/shell"
	"github.com/lake-terminal/lake/transport/api"
)

// editorWatch finds the processes that an editor starts directly: its terminals'
// shells, its tasks, and its agents. Its helpers, such as language servers, have no
// terminal and are left out.
type editorWatch struct {
	// looked is false for a pid that has been seen once, and true once it has lasted
	// long enough to be looked at.
	looked map[int]bool
}

func (w *editorWatch) scan(n *Node) {
	present := make(map[int]bool, len(w.looked))
	var fresh []int
	for _, pid := range proctree.All() {
		looked, seen := w.looked[pid]
		if present[pid] = seen; seen && !looked {
			fresh = append(fresh, pid)
		}
	}
	if w.looked = present; len(fresh) == 0 {
		return
	}
	settings := *n.settings()
	editorOf := agent.Editors(settings.Agents)
	for _, pid := range fresh {
		p, onTerminal, live := proctree.Describe(pid)
		parent, _, _ := proctree.Describe(p.PPID)
		if live && len(p.Args) > 0 && editorOf(parent) != "" && editorOf(p) == "" {
			n.observeChild(p, parent, onTerminal, settings)
		}
	}
}

func (n *Node) observeChild(p, editor api.Process, onTerminal bool, settings config.Config) {
	scene := agent.Scene{Env: proctree.Environ(p.PID), Ancestors: []api.Process{p, editor}, Custom: settings.Agents}
	who := agent.Resolve(scene)
	// Another user's process is for that user's node.
	if environment(scene.Env).home() != environment(os.Environ()).home() || p.Name == "lake" || !onTerminal && who.Process.PID != p.PID {
		return
	}
	args := p.Args
	if who.Agent != nil {
		args = args[:1] // the rest may be a prompt
	}
	n.hooks.mu.Lock()
	defer n.hooks.mu.Unlock()
	n.observeRun(api.Observation{
		Time: now(), Attribution: who, BootID: n.bootID, Observer: api.ProcessID(proctree.IDOf(p)), Cwd: proctree.Cwd(p.PID),
		Calls: []api.ShellCall{{Phase: api.CallStarted, Text: shell.Posix.Text(api.CommandLine{Args: args})}},
	})
}
