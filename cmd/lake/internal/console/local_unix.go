//go:build unix

package console

import (
	"os"
	"os/signal"
	"syscall"

	"golang.org/x/sys/unix"
)

func watchSize(changed func()) (stop func()) {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGWINCH)
	go func() {
		for range signals {
			changed()
		}
	}()
	return func() {
		signal.Stop(signals)
		close(signals)
	}
}

func enableEscapes() {}

// ShellFor gives the arguments that run shell text.
func ShellFor(text string) []string { return []string{"/bin/sh", "-c", text} }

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
