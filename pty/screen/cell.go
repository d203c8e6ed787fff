package screen

// cell is one column of a row. It holds its whole style, so that there is no
// table of styles for output to fill, and no pointers for the collector to
// follow. A cell without a glyph also serves as a pen.
type cell struct {
	// data is the glyph, the underline colour and the link, from the low bits up.
	data uint64
	// style is the foreground, the background and the attributes.
	style uint64
}

// A glyph is a rune or one of these.
const (
	// empty is a cell that was never written, or was erased.
	empty rune = 0
	// firstCluster plus an id from the cluster table is a grapheme of several runes.
	firstCluster rune = 0x110000
	// wideTail is the second column of a wide character.
	wideTail rune = glyphMask
)

const (
	glyphMask      = 1<<21 - 1
	underlineShift = 21
	linkShift      = 48
	linkMask       = 0xffff << linkShift

	colourMask = 1<<26 - 1
	bgShift    = 26
	bgMask     = colourMask << bgShift
)

// A colour is 0 for the default, or one of these kinds with a value below it.
// The 16 named colours are apart from the first 16 indexed ones because some
// terminals brighten only the former when bold.
const (
	colourNamed uint64 = (iota + 1) << 24
	colourIndexed
	colourRGB
	colourKind = colourRGB
)

const (
	attrBold uint64 = 1 << (52 + iota)
	attrDim
	attrItalic
	attrBlink
	attrInverse
	attrHidden
	attrStrike
	attrOverline
	attrProtected

	// The top three bits are the n of SGR 4:n.
	attrUnderlineShift        = 61
	attrUnderline      uint64 = 7 << attrUnderlineShift
	attrAll                   = ^uint64(1<<52-1) &^ attrProtected
)

func (c cell) glyph() rune { return rune(c.data & glyphMask) }

func (c cell) with(glyph rune) cell { return cell{c.data&^glyphMask | uint64(glyph), c.style} }

// blank returns what erasing with the pen c leaves: its background alone.
func (c cell) blank() cell { return cell{style: c.style & bgMask} }

func (c cell) fg() uint64 { return c.style & colourMask }

func (c cell) bg() uint64 { return c.style >> bgShift & colourMask }

func (c cell) underlineColour() uint64 { return c.data >> underlineShift & colourMask }

func (c cell) link() int { return int(c.data >> linkShift) }

func (c *cell) setFg(v uint64) { c.style = c.style&^colourMask | v }

func (c *cell) setBg(v uint64) { c.style = c.style&^bgMask | v<<bgShift }

func (c *cell) setUnderline(n uint64) { c.style = c.style&^attrUnderline | n<<attrUnderlineShift }

func (c *cell) setUnderlineColour(v uint64) {
	c.data = c.data&^(colourMask<<underlineShift) | v<<underlineShift
}

func (c *cell) setLink(id int) { c.data = c.data&^linkMask | uint64(id)<<linkShift }

// rendition returns only the parts of c that SGR controls.
func (c cell) rendition() cell {
	return cell{c.data & (colourMask << underlineShift), c.style &^ attrProtected}
}
