package detach

import (
	"os"
	"os/exec"
	"syscall"

	"golang.org/x/sys/windows"
)

func separate(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.DETACHED_PROCESS | windows.CREATE_NEW_PROCESS_GROUP}
}

// ShedSignals does nothing, since a detached process has no console.
func ShedSignals() {}

// Nudge is never delivered here, where a pipe cannot be deleted.
var Nudge os.Signal = syscall.Signal(0)

// FromTerminal keeps a program from this process's console, if it has one.
func FromTerminal(cmd *exec.Cmd) { separate(cmd) }
