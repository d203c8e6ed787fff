package screen

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func TestResize(t *testing.T) {
	for _, c := range []struct {
		name, input string
		cols, rows  int
		// visible has an X where the cursor was.
		visible string
	}{
		{"narrower", "0123456789abc\r\n$ ", 5, 4, "01234\n56789\nabc\n$ X\n"},
		{"wider", "0123456789abc\r\n$ ", 20, 4, "0123456789abc\n$ X\n\n\n"},
		{"cursor inside a line", "0123456789abc\x1b[1;8H", 4, 4, "0123\n456X\n89ab\nc\n"},
		{"pending wrap", "0123456789", 12, 2, "0123456789X\n\n"},
		{"newly pending wrap", "01234", 5, 2, "01234\nX\n"},
		{"forced wrap", "0123456789 \r", 5, 3, "01234\n56789\nX\n"},
		{"wide characters", "012345678日本", 12, 2, "012345678日\n本X\n"},
		{"shorter", "1\r\n2\r\n3\r\n4", 10, 2, "3\n4X\n"},
		{"taller takes scrollback", "1\r\n2\r\n3\r\n4\r\n5", 10, 5, "1\n2\n3\n4\n5X\n"},
		{"a cleared screen stays clear", "1\r\n2\r\n3\r\n4\r\n5\x1b[H\x1b[2J$ ", 12, 3, "$ X\n\n\n"},
		{"the cursor stays on screen", "1\r\n2\r\n3\r\n4\x1b[H", 10, 2, "X\n2\n"},
		{"alternate is clipped", "\x1b[?1049h0123日6789\x1b[2;1H", 5, 2, "0123\nX\n"},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := open(t, 10, 4, c.input)
			s.Resize(c.cols, c.rows)
			checkRepaint(t, s)
			write(s, "X")
			equal(t, "screen", s.Text(TextOptions{Visible: true}), c.visible)
		})
	}
}

func TestResizeBehindTheAlternateScreen(t *testing.T) {
	s := open(t, 10, 4, "0123456789abc\r\n$ \x1b[?1049hvim")
	s.Resize(20, 6)
	write(s, "\x1b[?1049lX")
	equal(t, "text", s.Text(TextOptions{}), "0123456789abc\n$ X\n")
}

func TestResizeInsideASequence(t *testing.T) {
	s := open(t, 10, 2, "\x1b[32ma\r\n\r\n\r\n\x1b[3")
	s.Resize(5, 2)
	write(s, "1mb")
	equal(t, "text", s.Text(TextOptions{Styled: true}), "\x1b[32ma\x1b[0m\n\n\n\x1b[31mb\x1b[0m\n")
}

func TestReflowKeepsText(t *testing.T) {
	words := []string{"word", " ", "日本語", "e\u0301", "➡\ufe0f", "\r\n", "\r\n", "\x1b[44m", "\x1b[m", "\x1b]8;;u\aL\x1b]8;;\a"}
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		s := open(t, 20, 5, "")
		var input strings.Builder
		for range 8 {
			for range random.IntN(30) {
				word := words[random.IntN(len(words))]
				input.WriteString(word)
				write(s, word)
			}
			s.Resize(2+random.IntN(30), 1+random.IntN(8))
			checkInvariants(t, s)
			equal(t, "text", s.Text(TextOptions{}), open(t, 1000, 2, input.String()).Text(TextOptions{}))
		}
	}
}
