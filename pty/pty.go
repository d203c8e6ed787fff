// Package pty runs a program on a pseudo-terminal, behind one interface for
// every operating system.
//
// It is not part of Lake's Go API.
package pty

import (
	"io"

	"github.com/lake-terminal/lake/transport/api"
)

// Program is what to run on a new terminal.
type Program struct {
	Path string
	// Args includes the program's own name.
	Args  []string
	Env   []string
	Dir   string
	Umask *int
	Size  api.Size
}

// Terminal is the keeper's end of a running program's terminal.
type Terminal interface {
	// Read waits for output and takes as much as is there. It gives io.EOF once
	// the program has exited and what it wrote has been read.
	io.Reader
	// Write types, and waits while the terminal's input is full.
	io.Writer
	// TryWrite types as much as fits without waiting.
	TryWrite(p []byte) int
	Resize(api.Size) error
	// Close hangs up.
	io.Closer

	PID() int
	// Wait gives the program's exit status, or 128 plus the signal that ended it.
	Wait() int
	// Foreground is the process group that has the terminal, or 0 if unknown.
	Foreground() int
	Discipline() Discipline
	// Unread is how many typed bytes the program could read and has not.
	Unread() int
	// Device identifies the terminal to the processes on it, as DeviceOf does.
	Device() uint64
}

// Discipline is how the terminal treats what is typed.
type Discipline struct {
	// Canonical is set while the terminal, not the program, edits the line.
	Canonical bool
	Echo      bool
	// MaxLine is the longest line that survives canonical mode.
	MaxLine int
	// The keys that erase a character, a word and the line, and that interrupt.
	Erase, EraseWord, EraseLine, Interrupt byte
}
