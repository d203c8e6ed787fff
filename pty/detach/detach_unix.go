//go:build unix

package detach

import (
	"os"
	"os/exec"
	"os/signal"
	"strconv"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"
)

func separate(cmd *exec.Cmd) {
	FromTerminal(cmd)
	keepDescriptors()
	ownScope(cmd)
}

// keepDescriptors stops files that this process inherited from passing on. A CI
// job would wait for ever on a pipe that a node held open.
var keepDescriptors = sync.OnceFunc(func() {
	entries, _ := os.ReadDir("/dev/fd")
	for _, entry := range entries {
		if fd, err := strconv.Atoi(entry.Name()); err == nil && fd > 2 {
			syscall.CloseOnExec(fd)
		}
	}
})

// ShedSignals makes this process deaf to a terminal's signals. It catches them
// rather than ignoring them, because children inherit an ignored signal, and a
// shell that started that way could never be interrupted.
func ShedSignals() {
	signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP, syscall.SIGINT, syscall.SIGQUIT,
		syscall.SIGPIPE, syscall.SIGTSTP, syscall.SIGTTIN, syscall.SIGTTOU)
}

// Nudge asks a holder to check that it can be reached.
var Nudge os.Signal = syscall.SIGUSR1

// FromTerminal keeps a program from this process's terminal, if it has one.
func FromTerminal(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} }

// ReleaseStdout ends this process's output for its reader, and leaves the descriptor taken.
// Were it free, SQLite might be given it for lake.db and would close it as too low, which
// drops all of this process's locks on that file.
func ReleaseStdout() {
	// A detached process's stderr is the null device, so this needs no free descriptor.
	_ = unix.Dup2(unix.Stderr, unix.Stdout)
}
