package watch

import (
	"context"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/lake-terminal/lake/cmd/lake/internal/tui"
	"github.com/lake-terminal/lake/hub/live"
	"github.com/lake-terminal/lake/transport/api"
)

type page int

const (
	pageSessions page = iota
	pageGrid
	pageInbox
	pageHistory
	pageEvents
	pageMap
	pageHelp
)

var pageNames = []string{"Sessions", "Grid", "Inbox", "History", "Events", "Map"}

type model struct {
	Options
	ctx  context.Context
	send func(tea.Msg)
	size api.Size

	status api.Status
	down   bool
	nav    tui.Navigator
	page   page
	prompt *prompt
	remark remark
	errand Errand

	// following ends the stream of each picture.
	following map[string]func()
	pictures  map[string]live.Picture

	// report is outdated once something has changed since it was asked for.
	report             report
	scroll             int
	fetching, outdated bool
	// targets are what a click on the last frame would mean.
	targets []target
}

// ageing redraws the ages that are shown. It asks the node nothing.
func ageing() tea.Cmd { return tea.Tick(10*time.Second, func(t time.Time) tea.Msg { return t }) }

func (m *model) Init() tea.Cmd { return ageing() }

func (m *model) Update(msg tea.Msg) (_ tea.Model, cmd tea.Cmd) {
	switch msg := msg.(type) {
	case time.Time:
		return m, ageing()
	case picture:
		if m.following[msg.ref] != nil {
			m.pictures[msg.ref] = msg.Picture
		}
		return m, nil
	case api.Status:
		m.take(msg)
	case outage:
		m.down = true
	case report:
		m.report, m.fetching = msg, false
	case remark:
		m.remark = msg
	case tea.WindowSizeMsg:
		m.size = api.Size{Cols: msg.Width, Rows: msg.Height}.Clamp()
	case tea.KeyPressMsg:
		cmd, m.outdated = m.press(keyName(msg)), true
	case tea.PasteMsg:
		if m.prompt != nil && !m.prompt.confirm {
			*m.prompt.text += msg.Content
		}
	case tea.MouseClickMsg:
		cmd, m.outdated = m.click(msg.X, msg.Y), true
	case tea.MouseWheelMsg:
		m.move(map[tea.MouseButton]int{tea.MouseWheelUp: -1, tea.MouseWheelDown: 1}[msg.Button])
	}
	m.follow()
	return m, tea.Batch(cmd, m.fetch())
}

func (m *model) take(status api.Status) {
	m.outdated = m.outdated || status.Cursor != m.status.Cursor || m.page == pageMap
	m.status, m.nav.Sessions, m.down = status, status.Sessions, false
}

// listed are the sessions that the page moves among.
func (m *model) listed() []api.Session {
	return slices.DeleteFunc(m.nav.Shown(), func(s api.Session) bool {
		return m.page == pageGrid && !s.Reconnectable || m.page == pageInbox && !s.Needy()
	})
}

func (m *model) selected() (api.Session, bool) { return m.nav.Move(m.listed(), 0) }

// reads reports whether the page is text to scroll through, and has no session to act on.
func (m *model) reads() bool {
	return m.page == pageHistory || m.page == pageEvents || m.page == pageHelp
}

func (m *model) move(by int) {
	if m.reads() {
		m.scroll = max(m.scroll+by, 0)
	} else {
		m.nav.Move(m.listed(), by)
		m.outdated = true
	}
}

// follow keeps a stream open for each screen that is in view, and for no other.
func (m *model) follow() {
	var wanted []api.Session
	if s, found := m.selected(); found && m.page == pageSessions {
		wanted = []api.Session{s}
	} else if m.page == pageGrid {
		wanted, _, _ = m.tiles()
	}
	for ref, stop := range m.following {
		if !slices.ContainsFunc(wanted, func(s api.Session) bool { return s.Ref == ref }) {
			stop()
			delete(m.following, ref)
			delete(m.pictures, ref)
		}
	}
	for _, s := range wanted {
		if m.following[s.Ref] == nil {
			ctx, stop := context.WithCancel(m.ctx)
			m.following[s.Ref] = stop
			send := m.send
			go live.Screen(ctx, m.Bystander, s.Ref, func(p live.Picture) { send(picture{s.Ref, p}) })
		}
	}
}
