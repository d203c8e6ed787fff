//go:build unix

package screen

import "syscall"

// memory is a block of bytes outside the Go heap, where it neither raises the
// collector's target nor lingers once freed.
type memory struct {
	data   []byte
	mapped bool
}

func allocate(size int) memory {
	data, err := syscall.Mmap(-1, 0, size, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_ANON|syscall.MAP_PRIVATE)
	if err != nil {
		return memory{data: make([]byte, size)}
	}
	return memory{data: data, mapped: true}
}

func (m *memory) free() {
	if m.mapped {
		_ = syscall.Munmap(m.data) // It fails only for a range that Mmap did not return.
	}
	*m = memory{}
}
