package pty

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

const (
	setTermios  = unix.TCSETS
	countUnread = unix.TIOCINQ
	maxLine     = 4095
)

// adoptOrphans keeps a session's daemons in its tree, where a kill finds them.
func adoptOrphans() error { return unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) }

// modesOf runs for every key, so it is a raw call, as those of package quick are.
func modesOf(fd int) (*unix.Termios, error) {
	var modes unix.Termios
	if _, _, errno := unix.RawSyscall(unix.SYS_IOCTL, uintptr(fd), unix.TCGETS, uintptr(unsafe.Pointer(&modes))); errno != 0 {
		return nil, errno
	}
	return &modes, nil
}

// holdOutput stops or restarts a program's output, as Ctrl-S and Ctrl-Q do.
func holdOutput(fd int, held bool) error {
	if held {
		return unix.IoctlSetInt(fd, unix.TCXONC, unix.TCOOFF)
	}
	return unix.IoctlSetInt(fd, unix.TCXONC, unix.TCOON)
}
