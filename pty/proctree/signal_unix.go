//go:build unix

package proctree

import (
	"os"
	"syscall"
)

// askToExit is what a closing terminal sends, what a service manager sends, and
// what lets a stopped process act on either.
var askToExit = []os.Signal{syscall.SIGHUP, syscall.SIGTERM, syscall.SIGCONT}

func signallable(pid int) bool { return pid > 0 && syscall.Kill(pid, 0) == nil }
