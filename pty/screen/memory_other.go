//go:build !unix

package screen

// memory is a block of bytes on the Go heap.
type memory struct{ data []byte }

func allocate(size int) memory { return memory{data: make([]byte, size)} }

func (m *memory) free() { m.data = nil }
