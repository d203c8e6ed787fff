package screen

import (
	"encoding/binary"
	"iter"
	"slices"
	"unsafe"

	"github.com/pierrec/lz4/v4"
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
	// size and used are of the block as it is when not packed.
	size, used, lines int
	// packed is the length of data as an LZ4 block: 0 if that has not been tried,
	// and negative if it saved too little.
	packed int
}

// text gives the block's lines, which may be in scratch.
func (b *block) text(scratch *memory) []byte {
	if b.packed <= 0 {
		return b.data[:b.used]
	}
	text := scratch.atLeast(b.size)
	size, _ := lz4.UncompressBlock(b.data[:b.packed], text) // pack wrote it
	return text[:size]
}

// atLeast gives the memory with room for size bytes, and not always with what it held.
func (m *memory) atLeast(size int) []byte {
	if len(m.data) < size {
		m.free()
		*m = allocate(size)
	}
	return m.data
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
		h.bytes -= first.size
		h.blocks = slices.Delete(h.blocks, 0, 1)
	}
	size = len(h.spare.atLeast(max(size, blockSize)))
	h.blocks = append(h.blocks, block{memory: h.spare, size: size})
	h.spare, h.bytes = memory{}, h.bytes+size
}

// pack compresses up to most blocks that are no longer written to, and reports
// whether that was all of them.
func (h *history) pack(most int) bool {
	var tables memory
	defer tables.free()
	defer h.spare.free()
	for i := range max(len(h.blocks)-1, 0) {
		b := &h.blocks[i]
		if b.packed != 0 {
			continue
		}
		if most--; most < 0 {
			return false
		}
		// On the heap, the compressor's tables would stay until a collection. Its
		// pointers, which are for a dictionary, stay nil.
		compressor := (*lz4.Compressor)(unsafe.Pointer(&tables.atLeast(int(unsafe.Sizeof(lz4.Compressor{})))[0]))
		packed := h.spare.atLeast(b.used)[:b.used*3/4]
		b.packed = -1
		if size, err := compressor.CompressBlock(b.data[:b.used], packed); err == nil && size > 0 {
			b.free()
			b.packed = copy(b.atLeast(size), packed[:size])
		}
	}
	return true
}

func (h *history) clear() {
	for i := range h.blocks {
		h.blocks[i].free()
	}
	h.spare.free()
	*h = history{limit: h.limit}
}

// last yields the newest n lines, oldest first. Each is valid until the next.
func (h *history) last(n int) iter.Seq[line] {
	return func(yield func(line) bool) {
		skip := h.lines - clamp(n, 0, h.len())
		var scratch memory
		defer scratch.free()
		for _, b := range h.blocks {
			if skip >= b.lines {
				skip -= b.lines
				continue
			}
			for rest := b.text(&scratch); len(rest) > 0; skip-- {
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
