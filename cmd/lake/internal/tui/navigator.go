package tui

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/lake-terminal/lake/transport/api"
)

// needsYou is the shelf that a navigator puts before all others.
const needsYou = "Needs you"

// Navigator lists sessions under their shelf, host, project and working copy.
type Navigator struct {
	Sessions []api.Session
	Search   string
	// Selected is a session's ref.
	Selected string
	// Numbered gives the first nine a digit, and Colour adds colour to the words.
	Numbered, Colour bool
	Home             string

	// top is the first line in view, and refs has the session on each that was drawn.
	top  int
	refs []string
}

// Shown gives the sessions that the search finds, in their order.
func (n *Navigator) Shown() []api.Session {
	found := slices.DeleteFunc(slices.Clone(n.Sessions), func(s api.Session) bool { return n.Search != "" && !Matches(s, n.Search) })
	needy := api.Inbox(found)
	return append(needy, Arrange(slices.DeleteFunc(found, api.Session.Needy))...)
}

// Move selects the session so many further on among these, and gives it. It reports
// false if there is none.
func (n *Navigator) Move(among []api.Session, by int) (api.Session, bool) {
	if len(among) == 0 {
		return api.Session{}, false
	}
	at := max(slices.IndexFunc(among, func(s api.Session) bool { return s.Ref == n.Selected }), 0)
	s := among[max(min(at+by, len(among)-1), 0)]
	n.Selected = s.Ref
	return s, true
}

// Step gives how far a key moves the selection.
func Step(key string, page int) int {
	const far = 1 << 20
	return map[string]int{"Up": -1, "k": -1, "Down": 1, "j": 1, "PageUp": -page, "PageDown": page, "Home": -far, "g": -far, "End": far, "G": far}[key]
}

// Standing says in a word or two what a session does, or wants, with its SGR colour.
func Standing(s api.Session) (words, colour string) {
	switch a := s.Agent; {
	case s.Stale:
		return "stale", "2"
	case s.Needy() && s.Attention == api.AttentionRequired:
		return "needs you", "1;31"
	case s.Needy():
		return "take a look", "33"
	case s.ExitCode != nil:
		return "exited " + Or(s.ExitCode), "2"
	case !s.State.Live():
		return string(s.State), "2"
	case a != nil && a.Resident && a.State != api.AgentUnknown:
		return a.State, map[string]string{api.AgentWorking: "32"}[a.State]
	}
	return string(s.State), map[api.SessionState]string{api.SessionRunning: "32"}[s.State]
}

// Who is a session's agent, or else the kind of caller that started it.
func Who(s api.Session) string {
	if s.Agent != nil {
		return s.Agent.Provider
	}
	return map[api.Initiator]string{api.InitiatorHuman: "person", api.InitiatorAutomation: "script"}[s.Initiator]
}

// Paint styles text with SGR parameters.
func Paint(sgr, text string) string {
	if sgr == "" {
		return text
	}
	return "\x1b[" + sgr + "m" + text + "\x1b[m"
}

// Fit makes anyone's text exactly so many cells wide.
func Fit(text string, cells int) string {
	if cells < 1 {
		return ""
	}
	return pad(Clip(Safe(text), cells), cells)
}

// Lines draws the part of the list that has the selected session.
func (n *Navigator) Lines(size api.Size) []string {
	var lines, refs []string
	var shelf, group string
	add := func(ref, line string) { lines, refs = append(lines, line), append(refs, ref) }
	shown := n.Shown()
	n.Move(shown, 0)
	for i, s := range shown {
		if on := cmp.Or(map[bool]string{true: needsYou}[s.Needy()], Shelf(s)); on != shelf {
			if shelf, group = on, ""; i > 0 {
				add("", "")
			}
			add("", Paint("1", Fit(shelf, size.Cols)))
		}
		if in := Group(s); in != group {
			group = in
			add("", Paint("2", Fit(" "+cmp.Or(group, "this machine"), size.Cols)))
		}
		add(s.Ref, n.row(s, i, size.Cols))
	}
	// Its headings come into view with the selected one.
	at := max(slices.Index(refs, n.Selected), 0)
	n.top = max(min(n.top, at-2, len(lines)-size.Rows), at-size.Rows+1, 0)
	end := max(min(n.top+size.Rows, len(lines)), 0)
	n.top = min(n.top, end)
	n.refs = refs[n.top:end]
	return lines[n.top:end]
}

// At gives the ref on one of the lines that were last drawn, or "".
func (n *Navigator) At(line int) string {
	if line < 0 || line >= len(n.refs) {
		return ""
	}
	return n.refs[line]
}

func (n *Navigator) row(s api.Session, index, cols int) string {
	const whoWidth, standingWidth, widestName = 9, 11, 30
	lead := map[bool]string{true: "> ", false: "  "}[s.Ref == n.Selected]
	if n.Numbered {
		lead += Fit(map[bool]string{true: strconv.Itoa(index + 1)}[index < 9], 2)
	}
	_, name := api.SplitRef(s.Label())
	width := max(min(cols-len(lead)-whoWidth-standingWidth-1, widestName), 1)
	start := lead + Fit(name, width) + " " + Fit(Who(s), whoWidth)
	words, colour := Standing(s)
	rest := Fit(strings.Join([]string{"", Folder(s.Cwd, n.Home), *cmp.Or(s.Command, new(""))}, "  "), cols-len(lead)-width-1-whoWidth-standingWidth)
	switch {
	case s.Ref == n.Selected:
		return Paint("7", start+Fit(words, standingWidth)+rest)
	case !n.Colour:
		colour = ""
	}
	return start + Paint(colour, Fit(words, standingWidth)) + Paint("2", rest)
}
