package pty

import "golang.org/x/sys/unix"

const (
	getTermios  = unix.TCGETS
	setTermios  = unix.TCSETS
	countUnread = unix.TIOCINQ
	maxLine     = 4095
)

// adoptOrphans keeps a session's daemons in its tree, where a kill finds them.
func adoptOrphans() error { return unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) }
