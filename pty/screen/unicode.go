package screen

import (
	"unicode/utf8"

	"github.com/clipperhouse/displaywidth"
	"github.com/clipperhouse/uax29/v2/graphemes"
)

// Width returns the number of cells that the printable text s takes.
func Width(s string) int { return displaywidth.String(s) }

// class is a rune's width, and whether it may extend the character before it.
type class uint8

const (
	classWidth   class = 3
	classExtends class = 4
)

// classCache remembers classes by the low bits of the rune. An entry is the
// rune above its class.
type classCache [1024]uint32

// isCommonWide reports whether r is an ideograph, kana or a Hangul syllable.
// There are too many of those to cache.
func isCommonWide(r rune) bool {
	return r >= 0x4e00 && r <= 0x9fff || r >= 0xac00 && r <= 0xd7a3 ||
		r >= 0x3041 && r <= 0x3096 || r >= 0x30a0 && r <= 0x30ff
}

func (s *Screen) classOf(r rune) class {
	if s.classes == nil {
		s.classes = new(classCache)
	}
	entry := &s.classes[uint32(r)%uint32(len(s.classes))]
	if *entry>>8 != uint32(r) {
		*entry = uint32(r)<<8 | uint32(classify(r))
	}
	return class(*entry)
}

func classify(r rune) class {
	c := class(displaywidth.Rune(r))
	// Marks join any letter. Regional indicators and Hangul jamo join their
	// own kind.
	var buf [2 * utf8.UTFMax]byte
	if c == 0 || isOneGrapheme(utf8.AppendRune(append(buf[:0], 'a'), r)) ||
		isOneGrapheme(utf8.AppendRune(utf8.AppendRune(buf[:0], r), r)) {
		c |= classExtends
	}
	return c
}

func isOneGrapheme(text []byte) bool {
	n, _, _ := graphemes.SplitFunc(text, true)
	return n == len(text)
}

// charsets are the four designated character sets, and which one is in use.
type charsets struct {
	// slots holds the final byte of each designation, or 0 for ASCII.
	slots  [4]byte
	active uint8
}

// applyEscape handles the ESC sequences that designate or invoke a set.
func (c *charsets) applyEscape(l *lexer) {
	switch {
	case l.intermediate >= '(' && l.intermediate <= '+':
		c.slots[l.intermediate-'('] = l.final
		if l.final == 'B' {
			c.slots[l.intermediate-'('] = 0
		}
	case l.command() == 'n':
		c.active = 2
	case l.command() == 'o':
		c.active = 3
	}
}

// lineDrawing is the DEC special graphics set, from '`' to '~'.
var lineDrawing = [...]rune{
	'◆', '▒', '␉', '␌', '␍', '␊', '°', '±', '␤', '␋', '┘', '┐', '┌', '└', '┼', '⎺',
	'⎻', '─', '⎼', '⎽', '├', '┤', '┴', '┬', '│', '≤', '≥', 'π', '≠', '£', '·',
}

func (c *charsets) translate(b byte) rune {
	switch set := c.slots[c.active]; {
	case set == '0' && b >= '`':
		return lineDrawing[b-'`']
	case set == 'A' && b == '#':
		return '£'
	}
	return rune(b)
}

// appendChange appends the sequences that turn c into to.
func (c *charsets) appendChange(dst []byte, to charsets) []byte {
	for i, set := range to.slots {
		if set != c.slots[i] {
			if set == 0 {
				set = 'B'
			}
			dst = append(dst, esc, '('+byte(i), set)
		}
	}
	if c.active != to.active {
		dst = append(dst, [...]string{"\x0f", "\x0e", "\x1bn", "\x1bo"}[to.active]...)
	}
	return dst
}
