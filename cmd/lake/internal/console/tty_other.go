//go:build !linux

package console

import "io"

// reopen gives nil, since the poller here cannot be relied on for terminals.
func reopen() io.ReadWriter { return nil }
