//go:build !linux

package pty

import (
	"io"
	"os"
)

// WindowOf gives "", since the poller here cannot be relied on for terminals.
func WindowOf(*os.File) string { return "" }

// OpenWindow gives nil.
func OpenWindow(string) io.ReadWriteCloser { return nil }
