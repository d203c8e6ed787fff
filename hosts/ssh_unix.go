//go:build unix

package hosts

import (
	"os/exec"
	"syscall"
)

// withoutTerminal also has a cancel end the proxy commands that ssh has started.
func withoutTerminal(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}
