package console

import (
	"io"
	"os"
	"runtime"
	"syscall"

	"github.com/lake-terminal/lake/pty"
	"github.com/lake-terminal/lake/transport/quick"
)

// reopen opens the terminal again without blocking, which stdin cannot be told
// without changing it for the shell that shares it. One thread then serves both
// directions, and a key wakes no other. It gives nil where that is not allowed.
func reopen() io.ReadWriter {
	if pty.DeviceOf(os.Stdin) != pty.DeviceOf(os.Stdout) {
		return nil
	}
	file, err := os.OpenFile("/proc/self/fd/0", os.O_RDWR|syscall.O_NOCTTY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil
	}
	tty, err := quick.Wrap(file)
	if err != nil {
		return nil
	}
	runtime.GOMAXPROCS(1)
	return tty
}
