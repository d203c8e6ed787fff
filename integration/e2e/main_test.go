//go:build unix

// Package e2e_test uses the lake binary as people do, with real shells,
// terminals and OpenSSH.
package e2e_test

import (
	"fmt"
	"slices"
	"syscall"
	"testing"

	"github.com/lake-terminal/lake/integration/rig"
	"github.com/lake-terminal/lake/pty/proctree"
	"github.com/lake-terminal/lake/transport/api"
)

func TestMain(m *testing.M) { rig.Main(m) }

var (
	markingShells = []string{"bash", "zsh", "fish"}
	posixShells   = []string{"bash", "zsh", "dash"}
	allShells     = []string{"bash", "zsh", "fish", "dash"}
)

func machine(t *testing.T) *rig.Lake {
	t.Helper()
	t.Parallel()
	return rig.New(t)
}

// inShells runs a test for each shell, on a machine of its own.
func inShells(t *testing.T, shells []string, test func(t *testing.T, l *rig.Lake, shell string)) {
	t.Parallel()
	for _, shell := range shells {
		t.Run(shell, func(t *testing.T) { test(t, machine(t), shell) })
	}
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s:\n got %#v\nwant %#v", what, got, want)
	}
}

func equalLists(t *testing.T, what string, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("%s:\n got %q\nwant %q", what, got, want)
	}
}

// rows sums up each command as its exit code, or its state without one, and its text.
func rows(commands []api.Command) (lines []string) {
	for _, c := range commands {
		outcome := string(c.State)
		if c.ExitCode != nil {
			outcome = fmt.Sprint(*c.ExitCode)
		}
		lines = append(lines, outcome+" "+c.Text)
	}
	return lines
}

func identify(t *testing.T, pid int) proctree.ID {
	t.Helper()
	id, live := proctree.Identify(pid)
	if !live {
		t.Fatalf("process %d is not running", pid)
	}
	return id
}

// kill9 returns once the process has died.
func kill9(t *testing.T, l *rig.Lake, pid int) {
	t.Helper()
	id := identify(t, pid)
	id.Signal(syscall.SIGKILL)
	l.Until("the killed process has gone", func() bool { return !id.Alive() })
}
