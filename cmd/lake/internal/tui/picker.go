package tui

import (
	"context"
	"slices"
	"strconv"

	"github.com/lake-terminal/lake/transport/api"
)

// Choice is what a person picked. The zero value is nothing.
type Choice struct {
	Session string
	// New asks for a new session.
	New bool
}

// Picker lets a person choose among sessions.
type Picker struct {
	Sessions []api.Session
	// Current is the id that starts out selected.
	Current string
	// MayCreate offers a new session too.
	MayCreate bool
	Home      string

	selected int
	choice   Choice
}

// Run shows the picker until something is chosen, or nothing.
func (p Picker) Run(ctx context.Context, t *Terminal) Choice {
	p.selected = max(slices.IndexFunc(p.Sessions, func(s api.Session) bool { return s.Ref == p.Current }), 0)
	t.show(ctx, &p)
	return p.choice
}

func (p *Picker) rows(size api.Size) []string {
	table := [][]string{append([]string{""}, SessionHeader()...)}
	for i, s := range p.Sessions {
		table = append(table, append([]string{strconv.Itoa(i + 1)}, SessionRow(s, p.Home)...))
	}
	table = Align(table)

	help := " Pick a session: ↑↓ or 1-9, Enter attaches, q leaves"
	if p.MayCreate {
		help += ", c makes a new one"
	}
	rows := []string{"\x1b[1m" + Clip(help, size.Cols-1), "\x1b[2m" + Clip("  "+Line(table[0]), size.Cols-1)}
	return scrolled(rows, table[1:], p.selected, size)
}

func (p *Picker) press(key string, size api.Size) bool {
	switch key {
	case "Up", "k":
		p.selected--
	case "Down", "j", "\t":
		p.selected++
	case "PageUp":
		p.selected -= size.Rows
	case "PageDown":
		p.selected += size.Rows
	case "Home", "g":
		p.selected = 0
	case "End", "G":
		p.selected = len(p.Sessions)
	case "Escape", "q":
		return true
	case "c":
		p.choice.New = p.MayCreate
	case "Enter":
		key = strconv.Itoa(p.selected + 1)
	}
	p.selected = max(min(p.selected, len(p.Sessions)-1), 0)
	if n, err := strconv.Atoi(key); err == nil && n >= 1 && n <= len(p.Sessions) {
		p.choice.Session = p.Sessions[n-1].Ref
	}
	return p.choice != Choice{}
}
