//go:build unix

package console

import (
	"os"
	"os/signal"
	"syscall"
)

func notifyResize(signals chan<- os.Signal) { signal.Notify(signals, syscall.SIGWINCH) }

// Umask is this process's.
func Umask() *int {
	mask := syscall.Umask(0o077)
	syscall.Umask(mask)
	return &mask
}
