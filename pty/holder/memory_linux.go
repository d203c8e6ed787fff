package holder

import (
	"fmt"
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

// unmapUnused lets go of the binary's read-only pages. Starting up touches
// megabytes of them for packages that a holder never uses. They stay in the page
// cache, so those that it does use come back at no more cost than a minor fault.
func unmapUnused() {
	mappings, _ := os.ReadFile("/proc/self/smaps") // without it, nothing is let go
	var start, end uintptr
	readOnlyFile := false
	for line := range strings.Lines(string(mappings)) {
		switch {
		case strings.Contains(line, " r-xp "), strings.Contains(line, " r--p "):
			_, err := fmt.Sscanf(line, "%x-%x", &start, &end)
			readOnlyFile = err == nil && strings.Contains(line, " /")
		case strings.HasPrefix(line, "Anonymous:"):
			// A page that was ever written, as by a relocation, is not in the file.
			if readOnlyFile && strings.HasSuffix(line, " 0 kB\n") {
				_, _, _ = unix.Syscall(unix.SYS_MADVISE, start, end-start, unix.MADV_DONTNEED)
			}
			readOnlyFile = false
		}
	}
}
