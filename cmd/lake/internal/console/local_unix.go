//go:build unix

package console

import (
	"os"
	"os/signal"
	"syscall"

	"golang.org/x/sys/unix"
)

func notifyResize(signals chan<- os.Signal) { signal.Notify(signals, syscall.SIGWINCH) }

// Umask is this process's.
func Umask() *int {
	mask := syscall.Umask(0o077)
	syscall.Umask(mask)
	return &mask
}

// InputReady reports whether stdin can be read without waiting.
func InputReady() bool {
	ready, err := unix.Poll([]unix.PollFd{{Fd: 0, Events: unix.POLLIN}}, 0)
	return ready > 0 || err == unix.EINTR
}
