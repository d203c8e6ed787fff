package detach

import (
	"os"
	"os/exec"
	"runtime"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

func separate(cmd *exec.Cmd) {
	if FromTerminal(cmd); mayLeaveJob() {
		cmd.SysProcAttr.CreationFlags |= windows.CREATE_BREAKAWAY_FROM_JOB
	}
}

// mayLeaveJob reports whether this process is in a job that lets its children go, as a
// session's and an SSH login's do. Asking to leave any other fails the start.
func mayLeaveJob() bool {
	limits := new(windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION)
	var pinned runtime.Pinner
	defer pinned.Unpin()
	pinned.Pin(limits)
	err := windows.QueryInformationJobObject(0, windows.JobObjectExtendedLimitInformation, uintptr(unsafe.Pointer(limits)), uint32(unsafe.Sizeof(*limits)), nil)
	return err == nil && limits.BasicLimitInformation.LimitFlags&windows.JOB_OBJECT_LIMIT_BREAKAWAY_OK != 0
}

// ShedSignals does nothing, since nobody types at a detached process's console.
func ShedSignals() {}

// Nudge is never delivered here, where a pipe cannot be deleted.
var Nudge os.Signal = syscall.Signal(0)

// FromTerminal gives a program a console of its own, with no window. With none at all,
// each program that it ran would open one.
func FromTerminal(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_NO_WINDOW | windows.CREATE_NEW_PROCESS_GROUP}
}

// Logout says that signing out ends every process of the user's.
func Logout() Fate { return Ended }

// ReleaseStdout ends this process's output for its reader.
func ReleaseStdout() { _ = os.Stdout.Close() }
