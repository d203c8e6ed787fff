package holder

import (
	"bufio"
	"bytes"
	"fmt"
	"os"
	"sync"

	"golang.org/x/sys/unix"
)

// unmapUnused lets go of the binary's read-only pages. Starting up touches
// megabytes of them for packages that a holder never uses. They stay in the page
// cache, so those that it does use come back at no more cost than a minor fault.
func unmapUnused() {
	for _, m := range readOnlyMappings() {
		_, _, _ = unix.RawSyscall(unix.SYS_MADVISE, m.start, m.end-m.start, unix.MADV_DONTNEED)
	}
}

type mapping struct{ start, end uintptr }

var readOnlyMappings = sync.OnceValue(func() (found []mapping) {
	file, err := os.Open("/proc/self/smaps")
	if err != nil {
		return nil
	}
	defer func() { _ = file.Close() }()
	var m mapping
	candidate := false
	for lines := bufio.NewScanner(file); lines.Scan(); {
		switch line := lines.Bytes(); {
		case bytes.Contains(line, []byte(" r-xp ")), bytes.Contains(line, []byte(" r--p ")):
			_, err := fmt.Sscanf(string(line), "%x-%x", &m.start, &m.end)
			candidate = err == nil && bytes.Contains(line, []byte(" /"))
		case bytes.HasPrefix(line, []byte("Anonymous:")):
			// A page that was ever written, as by a relocation, is not in the file.
			if candidate && bytes.HasSuffix(line, []byte(" 0 kB")) {
				found = append(found, m)
			}
			candidate = false
		}
	}
	return found
})
