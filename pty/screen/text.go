package screen

import (
	"bytes"
	"iter"
	"strings"
	"unicode/utf8"

	"github.com/clipperhouse/displaywidth"
)

// TextOptions choose what Text returns.
type TextOptions struct {
	// Lines, when positive, keeps only that many lines from the end.
	Lines int
	// Visible gives exactly the visible rows, one line each.
	Visible bool
	// Styled keeps colours and attributes, as SGR sequences that end with their line.
	Styled bool
}

// Text returns the scrollback and then the screen that is showing. Soft-wrapped
// rows are joined, trailing blanks and trailing empty lines are dropped, and
// every line ends in a newline.
func (s *Screen) Text(o TextOptions) string {
	s.catchUp()
	if o.Visible {
		w := textWriter{styled: o.Styled}
		for l := range s.lines(0, s.grid) {
			w.add(l.text)
			w.endLine()
		}
		text, _ := lastLines(w.out, o.Lines)
		return string(text)
	}
	// A line may be any number of rows, so look further back until there are enough.
	scrollback := s.history.len()
	if o.Lines > 0 {
		scrollback = min(o.Lines, scrollback)
	}
	for ; ; scrollback *= 4 {
		text, cut := lastLines(joinLines(s.lines(scrollback, s.grid), o.Styled, 0), o.Lines)
		if cut || scrollback >= s.history.len() {
			return string(text)
		}
	}
}

// TextFrom is like Text for the primary screen from p on. It starts at the
// oldest row when p has left the scrollback.
func (s *Screen) TextFrom(p Position) string {
	s.catchUp()
	if p.Row < s.scrolled-int64(s.history.len()) {
		p.Col = 0
	}
	visible := grid{rows: s.primary.rows[max(0, min(p.Row-s.scrolled, int64(s.rows))):]}
	return string(joinLines(s.lines(s.scrollbackSince(p.Row), &visible), false, p.Col))
}

// lastLines returns the last n lines of text, and whether any came before them.
func lastLines(text []byte, n int) ([]byte, bool) {
	if n <= 0 {
		return text, false
	}
	start := len(text)
	for ; n > 0 && start > 0; n-- {
		start = bytes.LastIndexByte(text[:start-1], '\n') + 1
	}
	return text[start:], start > 0
}

// joinLines returns lines as text. It leaves out skip columns of the first,
// which must not then be styled.
func joinLines(lines iter.Seq[line], styled bool, skip int) []byte {
	w := textWriter{styled: styled}
	var above lineFlags
	first := true
	for l := range lines {
		if !first && !above.joins(l.flags) {
			w.endLine()
		}
		w.add(l.text)
		if first && skip > 0 {
			w.dropColumns(skip)
		}
		above, first = l.flags, false
	}
	w.endLine()
	if text := bytes.TrimRight(w.out, "\n"); len(text) > 0 {
		return w.out[:len(text)+1]
	}
	return nil
}

// textWriter turns encoded rows into lines of text.
type textWriter struct {
	styled bool
	out    []byte
	// keep is the length of out without the current line's trailing blanks.
	keep int
	// coloured is whether the pen is other than the default at the end of
	// out, and keepColoured the same at keep.
	coloured, keepColoured bool
}

const resetSGR = "\x1b[0m"

func (w *textWriter) add(p []byte) {
	var l lexer
	for len(p) > 0 {
		text, _, found := bytes.Cut(p, []byte{esc})
		if n := len(bytes.TrimRight(text, " ")); n > 0 {
			w.keep, w.keepColoured = len(w.out)+n, w.coloured
		}
		w.out, p = append(w.out, text...), p[len(text):]
		if !found {
			return
		}
		l.begin()
		n, _ := l.scan(p[1:])
		if raw := p[:1+n]; w.styled && l.command() == 'm' {
			w.out, w.coloured = append(w.out, raw...), string(raw) != resetSGR
		}
		p = p[1+n:]
	}
}

func (w *textWriter) endLine() {
	if w.out = w.out[:w.keep]; w.keepColoured {
		w.out = append(w.out, resetSGR...)
	}
	w.out = append(w.out, '\n')
	w.keep, w.keepColoured = len(w.out), false
}

// dropColumns removes the characters that start in the first n columns of out.
func (w *textWriter) dropColumns(n int) {
	size := 0
	for g := displaywidth.BytesGraphemes(w.out); g.Next() && (n > 0 || g.Width() == 0); n -= g.Width() {
		size += len(g.Value())
	}
	w.out, w.keep = w.out[size:], max(w.keep-size, 0)
}

// FindAbove finds the last occurrence of the ASCII text that starts on the
// cursor's row, or at most rows above it on the visible screen. It may span
// soft wraps. The result is how far above the cursor it starts, and its column.
func (s *Screen) FindAbove(text string, rows int) (up, col int, ok bool) {
	s.catchUp()
	if text == "" || strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf }) {
		return 0, 0, false
	}
	for up = 0; up <= min(rows, s.y); up++ {
		for col = s.cols - 1; col >= 0; col-- {
			if s.matches(text, col, s.y-up) {
				return up, col, true
			}
		}
	}
	return 0, 0, false
}

func (s *Screen) matches(text string, x, y int) bool {
	for i := range len(text) {
		if x == s.cols {
			if x, y = 0, y+1; y == s.rows || !s.grid.rows[y].continues {
				return false
			}
		}
		if max(s.grid.rows[y].at(x).glyph(), ' ') != rune(text[i]) {
			return false
		}
		x++
	}
	return true
}
