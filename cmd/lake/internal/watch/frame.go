package watch

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/lake-terminal/lake/cmd/lake/internal/tui"
	"github.com/lake-terminal/lake/transport/api"
)

const (
	// bodyTop is the first row under the header.
	bodyTop = 2
	// The navigator has a screen, or a map, beside it from these widths on.
	leastForScreen, leastForMap = 70, 120
)

func (m *model) View() tea.View {
	view := tea.NewView(strings.Join(m.frame(), "\n"))
	view.AltScreen, view.MouseMode = true, tea.MouseModeCellMotion
	return view
}

func (m *model) bodySize() api.Size {
	return api.Size{Cols: m.size.Cols, Rows: max(m.size.Rows-bodyTop-1, 1)}
}

// box gives styled lines exactly this size.
func box(lines []string, size api.Size) []string {
	boxed := make([]string, max(size.Rows, 0))
	copy(boxed, lines)
	for i, line := range boxed {
		line = ansi.Truncate(line, size.Cols, "")
		boxed[i] = line + strings.Repeat(" ", max(size.Cols-ansi.StringWidth(line), 0))
	}
	return boxed
}

// beside joins boxes of one height.
func beside(left []string, between string, right []string) []string {
	for i := range left {
		left[i] += between + right[i]
	}
	return left
}

func (m *model) frame() []string {
	m.targets = nil
	size := m.bodySize()
	var body []string
	switch {
	case m.page == pageHelp:
		body = m.text(help, size)
	case m.reads():
		body = m.text(m.lines(), size)
	case m.status.Hosts == nil:
	case len(m.listed()) == 0:
		body = append(m.absentHosts(), "", " "+m.emptiness())
	case m.page == pageGrid:
		body = m.grid()
	case m.page == pageInbox:
		body = m.inbox(size)
	case m.page == pageMap && size.Cols < leastForMap:
		body = m.detail(size)
	default:
		body = m.navigator(size)
	}
	return box(slices.Concat([]string{m.header(), tui.Paint("2", strings.Repeat("─", size.Cols))}, box(body, size), []string{m.footer()}), m.size)
}

func (m *model) emptiness() string {
	switch {
	case m.nav.Search != "":
		return "Nothing matches. Esc clears the search."
	case m.page == pageInbox:
		return "Nothing needs you."
	}
	return "No sessions yet. Press c for a shell, or l to launch an agent."
}

func (m *model) header() string {
	line := tui.Paint("1", " Lake ")
	for i, name := range pageNames {
		tab := fmt.Sprintf(" %d %s", i+1, name)
		if m.size.Cols < 100 {
			tab = " " + name
		}
		m.targets = append(m.targets, target{x: ansi.StringWidth(line), size: api.Size{Cols: len(tab) + 1, Rows: 1}, page: page(i)})
		line += tui.Paint(map[bool]string{true: "7"}[page(i) == m.page], tab+" ")
	}
	working := len(slices.DeleteFunc(slices.Clone(m.status.Sessions), func(s api.Session) bool {
		return !s.State.Live() || s.Stale || s.Agent == nil || s.Agent.State != api.AgentWorking
	}))
	summary := fmt.Sprint(working, " working ")
	if needy := len(api.Inbox(m.status.Sessions)); m.down {
		summary = tui.Paint("1;31", "node down, waiting ")
	} else if needy > 0 {
		summary += tui.Paint("1;31", fmt.Sprint(" ", needy, " for you "))
	}
	return line + strings.Repeat(" ", max(m.size.Cols-ansi.StringWidth(line+summary), 1)) + summary
}

func (m *model) footer() string {
	switch p := m.prompt; {
	case p != nil:
		line := tui.Paint("1", " "+tui.Safe(p.label)) + tui.Safe(*p.text) + "▏"
		return ansi.TruncateLeft(line, ansi.StringWidth(line)-m.size.Cols+1, "…")
	case m.remark.text != "":
		return tui.Paint(map[bool]string{true: "1;31"}[m.remark.failed], tui.Fit(" "+m.remark.text, m.size.Cols))
	case m.nav.Search != "":
		return " Matching " + tui.Paint("1", tui.Safe(m.nav.Search)) + tui.Paint("2", "  Esc clears  ? help")
	case m.page == pageMap:
		return tui.Paint("2", " ↑↓ another session  Enter attach  1-6 pages  ? all keys  q quit")
	case m.reads():
		return tui.Paint("2", " ↑↓ scroll  / search  1-6 pages  ? help  q quit")
	}
	return tui.Paint("2", " Enter attach  v view  s send  l launch  c shell  / search  ? all keys  q quit")
}

// lines are the page's report, once that has come.
func (m *model) lines() []string {
	if m.report.page != m.page {
		return nil
	}
	return m.report.lines
}

// text keeps its first line, and scrolls the rest.
func (m *model) text(lines []string, size api.Size) (shown []string) {
	m.scroll = max(min(m.scroll, len(lines)-size.Rows), 0)
	for i, line := range lines {
		if i == 0 || i > m.scroll && len(shown) < size.Rows {
			shown = append(shown, tui.Paint(map[bool]string{true: "2"}[i == 0], tui.Fit(" "+line, size.Cols)))
		}
	}
	return shown
}

func (m *model) absentHosts() (lines []string) {
	for _, host := range m.status.Hosts {
		if host.State != api.HostOnline {
			lines = append(lines, tui.Safe(host.Name+" is "+host.State))
		}
	}
	if len(lines) > 2 {
		lines = []string{fmt.Sprint(len(lines), " hosts are not online")}
	}
	for i := range lines {
		lines[i] = tui.Paint("33", lines[i])
	}
	return lines
}

func (m *model) navigator(size api.Size) []string {
	const narrowest, widest = 38, 53
	left, absent := size, m.absentHosts()
	if size.Cols >= leastForScreen {
		left.Cols = max(min(size.Cols*2/5, widest), narrowest)
	}
	list := m.nav.Lines(api.Size{Cols: left.Cols, Rows: max(left.Rows-len(absent), 1)})
	for i := range list {
		if ref := m.nav.At(i); ref != "" {
			m.targets = append(m.targets, target{y: bodyTop + len(absent) + i, size: api.Size{Cols: left.Cols, Rows: 1}, ref: ref})
		}
	}
	if list = append(absent, list...); left == size {
		return list
	}
	right := api.Size{Cols: size.Cols - left.Cols - 2, Rows: size.Rows}
	return beside(box(list, left), tui.Paint("2", "│ "), box(m.detail(right), right))
}

// detail is the selected session, with its map or its screen.
func (m *model) detail(size api.Size) []string {
	s, _ := m.selected()
	lines := m.describe(s)
	if m.page != pageMap {
		return append(lines, drawScreen(m.pictures[s.Ref], api.Size{Cols: size.Cols, Rows: size.Rows - len(lines)})...)
	}
	for _, line := range m.lines() {
		lines = append(lines, strings.Split(ansi.Wrap(tui.Safe(line), size.Cols, ""), "\n")...)
	}
	return lines
}

func (m *model) describe(s api.Session) []string {
	words, colour := tui.Standing(s)
	doing := *cmp.Or(s.Command, new(""))
	if s.Needy() {
		doing = s.Episode.Reason
	}
	return []string{
		tui.Paint("1", tui.Safe(s.Label())) + "  " + tui.Paint(colour, words) + "  " + tui.Safe(doing),
		tui.Paint("2", tui.Safe(fmt.Sprintf("%s, %s, in %s", tui.Who(s), tui.Span(max(time.Since(s.CreatedAt), time.Second)), tui.Folder(s.Cwd, m.nav.Home)))), "",
	}
}

// inbox starts high enough for the selected card to be whole.
func (m *model) inbox(size api.Size) (lines []string) {
	var cards []target
	top := 0
	for _, s := range m.listed() {
		e, start := s.Episode, len(lines)
		words, colour := tui.Standing(s)
		title := fmt.Sprintf(" %s  %s, %s, %s ", s.Label(), tui.Who(s), tui.Span(max(time.Since(e.Since), time.Second)), map[bool]string{true: "read", false: "new"}[e.Read])
		lines = append(lines, tui.Paint(map[bool]string{true: "7", false: "1"}[s.Ref == m.nav.Selected], tui.Safe(title))+" "+tui.Paint(colour, words+": "+tui.Safe(e.Reason)))
		for line := range strings.Lines(*cmp.Or(e.Question, new(""))) {
			lines = append(lines, "   │ "+tui.Safe(strings.TrimSuffix(line, "\n")))
		}
		if cards = append(cards, target{y: start, size: api.Size{Cols: size.Cols, Rows: len(lines) - start}, ref: s.Ref}); s.Ref == m.nav.Selected {
			top = max(min(len(lines)-size.Rows, start), 0)
		}
		lines = append(lines, "")
	}
	for _, card := range cards {
		if card.y += bodyTop - top; card.y >= bodyTop {
			m.targets = append(m.targets, card)
		}
	}
	return lines[top:]
}
