package xterm_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// generator makes random terminal output. It stays away from the places where
// xterm.js departs from xterm and Lake does not follow it:
//
//   - In origin mode, relative moves add the top margin a second time.
//   - SD ignores the pen's background.
//   - A saved cursor scrolls with the text, and holds only one character set.
//   - Each screen has its own margins and tab stops.
//   - ED 1 in the bottom right corner throws an exception.
//   - Without autowrap, overwriting half of a wide character keeps the other.
//   - A mark joins only a character that was printed just before it.
//   - A character that a later rune widens is mishandled in insert mode and at
//     the right edge.
type generator struct {
	*rand.Rand
	cols, rows int
}

func newGenerator(seed uint64) generator {
	r := rand.New(rand.NewPCG(seed, 0))
	return generator{r, 4 + r.IntN(30), 2 + r.IntN(10)}
}

func (g generator) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

// pieces returns n pieces of output, each of whole sequences.
func (g generator) pieces(n int) []string {
	kinds := []func() string{
		g.text, g.text, g.text, g.text, g.text, g.control, g.control, g.style, g.move, g.edit, g.mode, g.structure,
	}
	out := make([]string, n)
	for i := range out {
		out[i] = kinds[g.IntN(len(kinds))]()
	}
	return out
}

func (g generator) text() string {
	switch g.IntN(8) {
	case 0:
		return strings.Repeat(g.pick("日本", "한", "a語", "🙂"), 1+g.IntN(g.cols/2))
	case 1:
		return g.pick("e\u0301", "ñ", "─│", "привет", "a\u0323\u0308", "\x1b(0lqk\x1b(B", "\x1b)0\x0emqj\x0f")
	case 2:
		return fmt.Sprintf("=\x1b[%db", g.IntN(g.cols))
	}
	return g.ascii()
}

func (g generator) ascii() string {
	text := make([]byte, 1+g.IntN(g.cols*3/2))
	for i := range text {
		text[i] = "abcdefghijklmnopqrstuvwxyz0123  "[g.IntN(32)]
	}
	return string(text)
}

func (g generator) control() string {
	return g.pick("\r\n", "\r\n", "\r\n", "\r\n\r\n", "\n", "\r", "\b", "\t", "\x1bD", "\x1bE", "\x1bM")
}

func (g generator) style() string {
	return "\x1b[" + g.pick(
		"", "0", "0", "1", "2", "3", "4", "4:3", "5", "7", "8", "9", "53", "22", "23", "24", "27", "39", "49",
		fmt.Sprint(30+g.IntN(8)), fmt.Sprint(40+g.IntN(8)), fmt.Sprint(90+g.IntN(8)), fmt.Sprint(100+g.IntN(8)),
		fmt.Sprint("38;5;", g.IntN(256)), fmt.Sprint("48:5:", g.IntN(256)),
		fmt.Sprint("38:2::1:2:", g.IntN(256)), fmt.Sprint("1;48;2;9;8;", g.IntN(256)),
	) + "m"
}

func (g generator) position() string {
	return fmt.Sprintf("\x1b[%d;%dH", g.IntN(g.rows+2), g.IntN(g.cols+2))
}

func (g generator) move() string {
	if g.IntN(3) == 0 {
		return g.position()
	}
	return fmt.Sprintf("\x1b[%d%s", g.IntN(6), g.pick("A", "B", "C", "D", "E", "F", "G", "I", "Z", "a", "d", "e"))
}

func (g generator) edit() string {
	if g.IntN(2) == 0 {
		return g.pick("\x1b[K", "\x1b[K", "\x1b[1K", "\x1b[2K", "\x1b[J", "\x1b[2G\x1b[1J", "\x1b[2J", "\x1b[49m\x1b[T")
	}
	// When deleting rows brings a continued one to the top, xterm.js joins it
	// to an unrelated row of scrollback. ED 1 takes the flag off.
	const unjoin = "\x1b[H\x1b[1J"
	return fmt.Sprintf("\x1b[%d%s", g.IntN(4), g.pick("@", "P", "X", "L", "M"+unjoin, "S"+unjoin))
}

func (g generator) mode() string {
	if g.IntN(4) == 0 {
		return g.pick("\x1b=", "\x1b>", "\x1b[4 q", "\x1b[5 q", "\x1b[0 q", "\x1b]2;✳ title\a", "\x1b]0;other\x1b\\")
	}
	return "\x1b[" + g.pick("4", "?1", "?25", "?1000", "?1002", "?1003", "?1004", "?1006", "?2004") + g.pick("h", "l")
}

func (g generator) margins() string {
	return fmt.Sprintf("\x1b[%d;%dr", g.IntN(g.rows), g.IntN(g.rows+2))
}

func (g generator) structure() string {
	return g.pick(
		g.margins(), "\x1b[r", "\x1b[r",
		"\x1b[2K\x1b[?7l"+g.ascii()+"\x1b[?7h",
		"\x1b7"+g.position()+g.style()+"\x1b8",
		"\x1b[?6h"+g.position()+g.text()+"\x1b[?6l",
		"\x1b[r\x1b[?1049h"+g.text()+g.style()+g.position()+"\x1b[?1049l",
	)
}

// ending leaves behind state that the pieces always undo.
func (g generator) ending() string {
	return g.pick(
		"", "",
		"\x1b[2K\x1b[?7l"+g.ascii(),
		"\x1b[r\x1b[?1049h"+g.text()+g.style()+g.move()+g.text()+g.edit()+g.margins()+g.text(),
		g.margins()+"\x1b[?6h"+g.position()+g.text(),
		"\x1b[3g\x1b[3G\x1bH"+g.position(),
		g.pick("\x1b(0", "\x1b)0\x0e"),
	)
}
