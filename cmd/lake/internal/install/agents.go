package install

import (
	_ "embed" // for the instructions
	"encoding/json"
	"path/filepath"
	"strings"

	"github.com/lake-terminal/lake/cmd/lake/internal/install/edit"
	"github.com/lake-terminal/lake/node/agent"
)

// agents are those that were found, of which the user is told if there are none.
func (w *wishes) agents() []*agent.Provider {
	found := w.Agents()
	if len(found) == 0 {
		w.notef("no coding agent was found. Once you have one, run lake --install again")
	}
	return found
}

func isTOML(path string) bool { return filepath.Ext(path) == ".toml" }

func (w *wishes) hooks() {
	for _, p := range w.agents() {
		setup := p.Setup(w.Env, w.lake)
		hooks := setup.Hooks
		if len(hooks.Events) == 0 {
			w.file(hooks.Path, hooks.Entry, 0o644)
		}
		for _, event := range hooks.Events {
			entry := edit.Entry{Kind: edit.Element, Key: []string{"hooks", event}, Mark: p.HookMark(), Text: hooks.Entry, Lenient: setup.Lenient, Version: hooks.Version}
			if isTOML(hooks.Path) {
				entry.Kind = edit.Row
			}
			w.entry(hooks.Path, entry).notice = hooks.Notice
		}
	}
}

func (w *wishes) mcp() {
	for _, p := range w.agents() {
		setup := p.Setup(w.Env, w.lake)
		registered := w.register(setup.MCP, setup.Lenient)
		if program := p.Locate(w.Env); program != "" && setup.MCP.Add != nil {
			registered.through = append([]string{program}, setup.MCP.Add...)
			registered.Undo = [][]string{append([]string{program}, setup.MCP.Remove...)}
		}
	}
	if dir := w.application("Claude"); exists(dir) || w.OS == "darwin" && exists("/Applications/Claude.app") {
		w.register(w.lake.Registered(filepath.Join(dir, "claude_desktop_config.json"), ""), false).notice = "Claude Desktop takes the tools when it is next started"
	}
}

func (w *wishes) register(r agent.Registration, lenient bool) *item {
	entry := edit.Entry{Kind: edit.Member, Key: []string{r.Key, agent.ServerName}, Text: r.Entry, Lenient: lenient}
	if isTOML(r.Path) {
		entry.Kind = edit.Table
	}
	return w.entry(r.Path, entry)
}

// instructions are the same for every agent, since people link their files to one another.
//
//go:embed instructions.md
var instructions string

// terminalProfile is an editor's.
type terminalProfile struct {
	Path string `json:"path"`
	Icon string `json:"icon"`
}

func (w *wishes) routing() {
	for _, p := range w.agents() {
		if path := p.Setup(w.Env, w.lake).Instructions; path != "" {
			w.entry(path, edit.Entry{Kind: edit.Block, Key: []string{"<!--", "-->"}, Text: instructions})
		}
	}
	profile, _ := json.Marshal(terminalProfile{Path: w.lake.Path, Icon: "terminal"}) // plain data cannot fail
	key := "terminal.integrated.profiles." + strings.Replace(w.OS, "darwin", "osx", 1)
	for _, editor := range []string{"Code", "Code - Insiders", "Code - OSS", "VSCodium", "Cursor", "Windsurf", "Devin"} {
		if dir := w.application(editor, "User"); exists(dir) {
			w.entry(filepath.Join(dir, "settings.json"), edit.Entry{Kind: edit.Member, Key: []string{key, "Lake"}, Text: string(profile), Lenient: true})
		}
	}
}
