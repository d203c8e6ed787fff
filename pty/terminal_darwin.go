package pty

import "golang.org/x/sys/unix"

const (
	getTermios  = unix.TIOCGETA
	setTermios  = unix.TIOCSETA
	countUnread = 0x4004667f // FIONREAD
	maxLine     = 1023
)

// adoptOrphans does nothing: macOS gives every orphan to launchd.
func adoptOrphans() error { return nil }
