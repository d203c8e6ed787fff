//go:build unix

package attach

import "syscall"

// onOwnTerminal makes stdout the controlling terminal, since stdin is the text.
func onOwnTerminal() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setsid: true, Setctty: true, Ctty: 1}
}
