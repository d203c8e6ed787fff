package tui

import (
	"context"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/lake-terminal/lake/pty/screen"
	"github.com/lake-terminal/lake/transport/api"
)

// Page shows text, which may have colours, from its end, with less's main keys.
// It is built in because a login over SSH must not get a program with a shell
// escape.
func Page(ctx context.Context, t *Terminal, title, text string) {
	t.show(ctx, &pager{title: title, lines: strings.Split(strings.TrimSuffix(text, "\n"), "\n"), backward: true})
}

type pager struct {
	title string
	lines []string

	// wrapped are the lines cut to cols.
	wrapped []string
	cols    int
	// below is how many rows are hidden under the last one shown.
	below int

	// typing is set while the search is being typed.
	typing   bool
	search   string
	backward bool
	// found is the row of the last match, counted from 1.
	found   int
	message string
}

func (p *pager) rows(size api.Size) []string {
	if p.cols != size.Cols {
		p.cols, p.wrapped, p.found = size.Cols, nil, 0
		for _, line := range p.lines {
			p.wrapped = wrap(p.wrapped, line, size.Cols)
		}
	}
	room := size.Rows - 1
	p.below = max(min(p.below, len(p.wrapped)-room), 0)
	end := len(p.wrapped) - p.below
	first := max(end-room, 0)
	rows := make([]string, room, size.Rows)
	copy(rows, p.wrapped[first:end])
	if row := p.found - 1; row >= first && row < end {
		rows[row-first] = "\x1b[7m" + plain(p.wrapped[row])
	}

	status := fmt.Sprintf(" %s  %d/%d  q leaves, / and ? search, n repeats%s", Safe(p.title), end, len(p.wrapped), p.message)
	if p.typing {
		status = map[bool]string{false: "/", true: "?"}[p.backward] + Safe(p.search)
	}
	return append(rows, bar(status, size.Cols))
}

func (p *pager) press(key string, size api.Size) bool {
	page := max(size.Rows-1, 1)
	if p.message = ""; p.typing {
		p.edit(key, page)
		return false
	}
	switch key {
	case "q", "Escape":
		return true
	case "Up", "k":
		p.below++
	case "Down", "j", "Enter":
		p.below--
	case "PageUp", "b":
		p.below += page
	case "PageDown", "f", " ":
		p.below -= page
	case "u", "\x15":
		p.below += page / 2
	case "d", "\x04":
		p.below -= page / 2
	case "Home", "g":
		p.below = len(p.wrapped)
	case "End", "G":
		p.below = 0
	case "/", "?":
		p.typing, p.search, p.backward, p.found = true, "", key == "?", 0
	case "n", "N":
		p.find(p.backward == (key == "n"), page)
	}
	return false
}

func (p *pager) edit(key string, page int) {
	switch {
	case key == "Enter":
		p.typing = false
		p.find(p.backward, page)
	case key == "Escape":
		p.typing = false
	case key == "BSpace":
		_, size := utf8.DecodeLastRuneInString(p.search)
		p.search = p.search[:len(p.search)-size]
	case utf8.RuneCountInString(key) == 1 && key[0] >= ' ':
		p.search += key
	}
}

// find goes round the end, and ignores case unless the search has a capital.
func (p *pager) find(backward bool, page int) {
	count := len(p.wrapped)
	row, step := count-p.below-page-1, 1
	if backward {
		row, step = count-p.below, -1
	}
	if p.found > 0 {
		row = p.found - 1
	}
	for range count {
		row = ((row+step)%count + count) % count
		text := plain(p.wrapped[row])
		if p.search == strings.ToLower(p.search) {
			text = strings.ToLower(text)
		}
		if p.search != "" && strings.Contains(text, p.search) {
			p.found, p.below = row+1, count-row-1-page/2
			return
		}
	}
	p.message = "  (not found)"
}

func plain(styled string) string { return string(new(screen.Plain).Append(nil, []byte(styled))) }

// wrap appends a line as rows of at most cols cells, each starting in the style
// that the one before ended in.
func wrap(rows []string, line string, cols int) []string {
	var style, opening string
	start, used := 0, 0
	for i := 0; i < len(line) && len(line) > cols; {
		if strings.HasPrefix(line[i:], "\x1b[") {
			end := i + strings.IndexByte(line[i:], 'm') + 1
			if end > i {
				style, i = style+line[i:end], end
				continue
			}
		}
		r, size := utf8.DecodeRuneInString(line[i:])
		width := 1
		if r >= utf8.RuneSelf {
			width = screen.Width(string(r))
		}
		if used+width > cols && used > 0 {
			// Styles pile up on a long line, but a reset ends all those before it.
			style = style[max(strings.LastIndex(style, "\x1b[0"), strings.LastIndex(style, "\x1b[m"), 0):]
			rows = append(rows, opening+line[start:i])
			start, used, opening = i, 0, style
		}
		i, used = i+size, used+width
	}
	return append(rows, opening+line[start:])
}
