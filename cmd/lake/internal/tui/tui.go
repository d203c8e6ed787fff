// Package tui draws the views that take over a terminal for a moment, and lays
// out text for people.
package tui

import (
	"context"
	"io"
	"strings"

	"github.com/lake-terminal/lake/pty/keys"
	"github.com/lake-terminal/lake/transport/api"
)

// Terminal is a raw terminal that a view has to itself.
type Terminal struct {
	Out io.Writer
	// Keys gives whole keys, and closes when the terminal does.
	Keys    <-chan keys.Token
	Resized <-chan api.Size
	// Size is kept up to date while a view runs.
	Size api.Size
}

// view is something that is drawn and takes keys.
type view interface {
	// rows are at most size.Rows lines, which the terminal clips.
	rows(size api.Size) []string
	press(key string, size api.Size) (done bool)
}

// show runs a view on the alternate screen until it is done, and reports whether
// it got that far.
func (t *Terminal) show(ctx context.Context, v view) bool {
	t.write("\x1b[?1049h\x1b[?25l\x1b[?7l")
	defer t.write("\x1b[m\x1b[?7h\x1b[?25h\x1b[?1049l")
	for {
		t.write("\x1b[H\x1b[K" + strings.Join(v.rows(t.Size), "\x1b[m\r\n\x1b[K") + "\x1b[m\x1b[J")
		select {
		case <-ctx.Done():
			return false
		case t.Size = <-t.Resized:
		case key, open := <-t.Keys:
			if !open {
				return false
			}
			if v.press(keyName(key), t.Size) {
				return true
			}
		}
	}
}

// write drops errors: a terminal that has gone also closes Keys.
func (t *Terminal) write(text string) { _, _ = io.WriteString(t.Out, text) }

func keyName(key keys.Token) string {
	switch text := key.Legacy(); text {
	case "\x1b[A", "\x1bOA", "\x10":
		return "Up"
	case "\x1b[B", "\x1bOB", "\x0e":
		return "Down"
	case "\x1b[5~", "\x02":
		return "PageUp"
	case "\x1b[6~", "\x06":
		return "PageDown"
	case "\x1b[H", "\x1bOH", "\x1b[1~":
		return "Home"
	case "\x1b[F", "\x1bOF", "\x1b[4~":
		return "End"
	case "\r", "\n":
		return "Enter"
	case "\x1b", "\x03":
		return "Escape"
	case "\x7f", "\b":
		return "BSpace"
	default:
		return text
	}
}

// bar is a line in reverse video. It stops short of the last column, where
// erasing what follows would take its last character.
func bar(text string, cols int) string { return "\x1b[7m" + pad(Clip(text, cols-1), cols-1) }
