package screen

import (
	"encoding/binary"
	"iter"
	"slices"
)

const (
	blockSize = 32 << 10
	// headerSize bytes before each line hold its length above its flags.
	headerSize = 3
	flagBits   = 4
	// Scrollback may average rowBudget bytes a row, and always minBudget in
	// all. Heavier rows mean that fewer are kept.
	rowBudget = 2 << 10
	minBudget = 4 << 20
)

// block is a run of encoded lines, each after its header.
type block struct {
	memory
	used, lines int
}

// history is the scrollback. It frees whole blocks, so the first one may start
// with lines that are past the limit and no longer count.
type history struct {
	limit  int
	blocks []block
	// spare is the last block dropped, so that scrolling maps no new memory.
	spare        memory
	lines, bytes int
}

func (h *history) len() int { return min(h.lines, h.limit) }

func (h *history) push(l line) {
	need := headerSize + len(l.text)
	if n := len(h.blocks); n == 0 || h.blocks[n-1].used+need > len(h.blocks[n-1].data) {
		h.grow(need)
	}
	b := &h.blocks[len(h.blocks)-1]
	header := len(l.text)<<flagBits | int(l.flags)
	at := b.data[b.used:]
	at[0], at[1], at[2] = byte(header), byte(header>>8), byte(header>>16)
	copy(at[headerSize:], l.text)
	b.used += need
	b.lines++
	h.lines++
}

// grow drops the blocks that are no longer needed, and adds one of at least size bytes.
func (h *history) grow(size int) {
	for len(h.blocks) > 0 {
		first := h.blocks[0]
		overBudget := h.bytes > minBudget && h.bytes/rowBudget > h.limit
		if h.lines-first.lines < h.limit && !overBudget {
			break
		}
		h.spare.free()
		h.spare = first.memory
		h.lines -= first.lines
		h.bytes -= len(first.data)
		h.blocks = slices.Delete(h.blocks, 0, 1)
	}
	m := h.spare
	h.spare = memory{}
	if len(m.data) < size {
		m.free()
		m = allocate(max(size, blockSize))
	}
	h.blocks = append(h.blocks, block{memory: m})
	h.bytes += len(m.data)
}

func (h *history) clear() {
	for i := range h.blocks {
		h.blocks[i].free()
	}
	h.spare.free()
	*h = history{limit: h.limit}
}

// last yields the newest n lines, oldest first. Their text is valid until the
// history changes.
func (h *history) last(n int) iter.Seq[line] {
	return func(yield func(line) bool) {
		skip := h.lines - clamp(n, 0, h.len())
		for _, b := range h.blocks {
			if skip >= b.lines {
				skip -= b.lines
				continue
			}
			for rest := b.data[:b.used]; len(rest) > 0; skip-- {
				header := int(binary.LittleEndian.Uint16(rest)) | int(rest[2])<<16
				end := headerSize + header>>flagBits
				if skip <= 0 && !yield(line{rest[headerSize:end], lineFlags(header & (1<<flagBits - 1))}) {
					return
				}
				rest = rest[end:]
			}
		}
	}
}
