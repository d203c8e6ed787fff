package pty

import "golang.org/x/sys/unix"

const (
	setTermios  = unix.TIOCSETA
	countUnread = 0x4004667f // FIONREAD
	maxLine     = 1023
)

// adoptOrphans does nothing: macOS gives every orphan to launchd.
func adoptOrphans() error { return nil }

func modesOf(fd int) (*unix.Termios, error) { return unix.IoctlGetTermios(fd, unix.TIOCGETA) }
