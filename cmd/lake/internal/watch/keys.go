package watch

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	tea "charm.land/bubbletea/v2"

	"github.com/lake-terminal/lake/cmd/lake/internal/tui"
	"github.com/lake-terminal/lake/transport/api"
)

var help = []string{
	"KEYS",
	"1-6, Tab    Change the page            /   Search; Esc clears it",
	"↑ ↓, j k    Select, or scroll          q   Quit",
	"",
	"Enter       Attach. Detaching comes back here.",
	"v           View, without typing or resizing",
	"s           Send a line. At an agent's prompt, only while that prompt lasts.",
	"m           Mark it as read",
	"r           Rename                     a   Archive, or bring back",
	"x           Stop                       K   Kill",
	"R           Resume one that has ended",
	"",
	"l           Launch an agent            c   Start a shell",
	"",
	"A click selects, and a second one attaches. The wheel scrolls.",
}

// keyName gives a key the name that the pickers know it by.
func keyName(key tea.KeyPressMsg) string {
	return cmp.Or(key.Text, map[string]string{
		"up": "Up", "down": "Down", "pgup": "PageUp", "pgdown": "PageDown", "home": "Home", "end": "End",
		"enter": "Enter", "esc": "Escape", "backspace": "BSpace",
	}[key.String()], key.String())
}

// prompt takes a line, or with confirm one key.
type prompt struct {
	label   string
	text    *string
	confirm bool
	done    func(text string) tea.Cmd
}

func (m *model) answer(key string) tea.Cmd {
	p := m.prompt
	switch {
	case p.confirm && key == "y", !p.confirm && key == "Enter":
		m.prompt = nil
		return p.done(*p.text)
	case p.confirm, key == "Escape", key == "ctrl+c":
		m.prompt, *p.text = nil, ""
	case !tui.Edit(p.text, key):
		m.move(tui.Step(key, m.size.Rows))
	}
	return nil
}

func (m *model) turnTo(to page) { m.page, m.scroll = to, 0 }

func (m *model) leaveFor(errand Errand) tea.Cmd {
	m.errand = errand
	return tea.Quit
}

func (m *model) press(key string) tea.Cmd {
	if m.remark = (remark{}); m.prompt != nil {
		return m.answer(key)
	}
	pages := page(len(pageNames))
	switch number, _ := strconv.Atoi(key); {
	case key == "q", key == "ctrl+c":
		return tea.Quit
	case key == "c", key == "l":
		return m.leaveFor(map[string]Errand{"c": New, "l": Launch}[key])
	case number >= 1 && number <= len(pageNames):
		m.turnTo(page(number - 1))
	case key == "tab", key == "shift+tab":
		m.turnTo((m.page + map[string]page{"tab": 1, "shift+tab": pages - 1}[key]) % pages)
	case key == "?":
		m.turnTo(map[bool]page{false: pageHelp}[m.page == pageHelp])
	case key == "Escape":
		if m.nav.Search = ""; m.page == pageHelp {
			m.turnTo(pageSessions)
		}
	case key == "/":
		m.prompt = &prompt{label: "Search: ", text: &m.nav.Search, done: func(string) tea.Cmd { return nil }}
	case key == "left", key == "right":
		m.move(map[string]int{"left": -1, "right": 1}[key])
	case tui.Step(key, 1) != 0:
		m.move(tui.Step(key, m.size.Rows-4))
	default:
		if s, found := m.selected(); found && !m.reads() {
			return m.actOn(s, key)
		}
	}
	return nil
}

// act asks the node for something, and says how that went.
func act[Req, Res any](m *model, said string, do func(context.Context, Req) (Res, error), req Req) tea.Cmd {
	// Quitting does not call it off.
	ctx := context.WithoutCancel(m.ctx)
	return func() tea.Msg {
		if _, err := do(ctx, req); err != nil {
			return remark{err.Error(), true}
		}
		return remark{text: said}
	}
}

// actOn holds on to the session as it was when the key was pressed, whatever the list
// does while a prompt is open.
func (m *model) actOn(s api.Session, key string) tea.Cmd {
	node, name, ref := m.Service, s.Label(), api.SessionRef{Session: s.Ref}
	ask := func(label string, confirm bool, done func(string) tea.Cmd) {
		m.prompt = &prompt{label: label, text: new(""), confirm: confirm, done: done}
	}
	switch key {
	case "Enter", "v", "R":
		return m.leaveFor(map[string]Errand{"Enter": Attach, "v": View, "R": Resume}[key])
	case "s":
		ask("Send to "+name+": ", false, func(text string) tea.Cmd {
			req := api.SendRequest{Session: s.Ref, Text: []byte(text), Enter: true}
			if s.Episode != nil && s.Episode.Asks() {
				req.IfWaiting = s.Episode.ID
			}
			return act(m, "Sent to "+name, node.Send, req)
		})
	case "r":
		ask("Rename "+name+" to: ", false, func(text string) tea.Cmd {
			return act(m, "Renamed "+name, node.Rename, api.RenameRequest{Session: s.Ref, Name: text})
		})
	case "x":
		ask("Stop "+name+" and all that it runs? [y/N] ", true, func(string) tea.Cmd { return act(m, "Stopped "+name, node.Stop, ref) })
	case "K":
		ask("Kill "+name+", and drop it from the lists? [y/N] ", true, func(string) tea.Cmd { return act(m, "Killed "+name, node.Kill, ref) })
	case "m":
		return act(m, "Marked "+name+" as read", node.Mark, api.MarkRequest{Session: s.Ref, Read: true})
	case "a":
		return act(m, map[bool]string{false: "Archived ", true: "Brought back "}[s.Archived]+name, node.Mark, api.MarkRequest{Session: s.Ref, Archived: new(!s.Archived)})
	}
	return nil
}

// target is a part of the frame that stands for a session, or else for a page.
type target struct {
	x, y int
	size api.Size
	ref  string
	page page
}

func (m *model) click(x, y int) tea.Cmd {
	i := slices.IndexFunc(m.targets, func(t target) bool { return x >= t.x && x < t.x+t.size.Cols && y >= t.y && y < t.y+t.size.Rows })
	switch {
	case i < 0 || m.prompt != nil:
	case m.targets[i].ref == "":
		m.turnTo(m.targets[i].page)
	case m.targets[i].ref == m.nav.Selected:
		return m.leaveFor(Attach)
	default:
		m.nav.Selected = m.targets[i].ref
	}
	return nil
}
