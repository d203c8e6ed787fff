package pty

import (
	"os"

	"github.com/lake-terminal/lake/transport/api"
)

// Start fails, because Lake has no backend for Windows' own terminals.
func Start(Program) (Terminal, error) {
	return nil, api.Errorf(api.CodeUnsupported, "this Lake cannot keep terminals on Windows. Run it under WSL")
}

// DeviceOf gives 0, since no terminal here is a session's.
func DeviceOf(*os.File) uint64 { return 0 }
