// Package screen is the terminal emulator that watches a session's output. It
// separates Lake's marks and terminal queries from the bytes that go to
// clients, and can repaint what it has seen on another terminal.
//
// It is not part of Lake's Go API. Nothing in it is safe for concurrent use.
package screen

// maxSize bounds both dimensions, which come from clients.
const maxSize = 2048

// Options configure a Screen.
type Options struct {
	// Cols and Rows are clamped to between 1 and 2048.
	Cols, Rows int
	// Scrollback is the number of rows kept above the screen.
	Scrollback int
	// MarkPrefix is the start of the OSC payloads that are marks, such as
	// "7733;<nonce>;". When it is empty there are no marks.
	MarkPrefix string
}

// Modes are the settings that change what a program expects as input.
type Modes struct {
	AltScreen, BracketedPaste, AppCursor bool
	KittyFlags                           int
}

// Position is a place in the primary screen or its scrollback. Row counts from
// the first row ever written, so it survives scrolling. A reflow keeps the
// cursor's Row where it can, which makes other rows approximate.
type Position struct {
	Row int64
	Col int
}

// cursor is the state that DECSC saves.
type cursor struct {
	// x equals the screen's width while a wrap is pending.
	x, y     int
	pen      cell
	charsets charsets
}

// margins are the inclusive bounds of the scrolling region.
type margins struct{ top, bottom, left, right int }

// Screen is an emulated terminal.
type Screen struct {
	cols, rows int
	cursor
	margins
	settings

	primary, alt grid
	// grid points at whichever of primary and alt is showing.
	grid *grid
	// parked is the primary screen's cursor while the alternate one shows.
	parked struct{ x, y int }
	// retired holds the old primary rows during a reflow, and is nil otherwise.
	retired []row

	// repeatable is set while the last thing applied was a printed character.
	repeatable bool

	history history
	// scrolled is the Row of the first visible primary row.
	scrolled int64

	tabs            []bool
	title           string
	titles          []string
	cues            Cues
	colours         map[int]string
	clusters, links table
	classes         *classCache

	stream  stream
	backlog backlog
	scratch []byte
}

// New returns a blank Screen. Close it when done.
func New(o Options) *Screen {
	s := &Screen{cols: clamp(o.Cols, 1, maxSize), rows: clamp(o.Rows, 1, maxSize)}
	s.history.limit = max(o.Scrollback, 0)
	s.clusters.limit = maxClusters
	s.links.limit = maxLinks
	if o.MarkPrefix != "" {
		s.stream.markOpener = []byte("\x1b]" + o.MarkPrefix)
	}
	s.primary = newGrid(s.rows)
	s.grid = &s.primary
	s.margins = s.fullMargins()
	s.extendTabs()
	return s
}

// Close frees the scrollback, which is outside the Go heap. The Screen stays
// usable, without scrollback.
func (s *Screen) Close() {
	s.catchUp()
	s.history.clear()
	s.history.limit = 0
}

// Pack compresses the scrollback, a few milliseconds' worth at a time, and reports
// whether it has finished. It is for when output has stopped.
func (s *Screen) Pack() (finished bool) {
	const blocks = 128
	return s.history.pack(blocks)
}

// Size returns the width and height in cells.
func (s *Screen) Size() (cols, rows int) { return s.cols, s.rows }

// Title returns the window title, without control characters.
func (s *Screen) Title() string { return s.title }

// Modes returns the current input modes.
func (s *Screen) Modes() Modes {
	return Modes{
		AltScreen:      s.onAlt(),
		BracketedPaste: s.changed.has(modePaste),
		AppCursor:      s.changed.has(modeAppCursor),
		KittyFlags:     s.grid.keyboard.flags(),
	}
}

// Cursor returns the primary screen's cursor, even while the alternate screen
// shows. Col equals the width while a wrap is pending.
func (s *Screen) Cursor() Position {
	s.catchUp()
	if s.onAlt() {
		return Position{s.scrolled + int64(s.parked.y), s.parked.x}
	}
	return Position{s.scrolled + int64(s.y), s.x}
}

// Top returns the Row of the first visible primary row.
func (s *Screen) Top() int64 {
	return s.scrolled + int64(max(s.y+len(s.backlog.ends)-(s.rows-1), 0))
}

func (s *Screen) onAlt() bool { return s.grid == &s.alt }

func (s *Screen) fullMargins() margins { return margins{bottom: s.rows - 1, right: s.cols - 1} }

func clamp(v, low, high int) int { return max(low, min(v, high)) }
