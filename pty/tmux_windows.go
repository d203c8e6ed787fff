package pty

import "errors"

// Start fails, since Windows has no tmux.
func (Tmux) Start(Program) (Terminal, error) { return nil, errors.ErrUnsupported }

// RunPane fails too.
func RunPane(string) error { return errors.ErrUnsupported }

// PassPipe fails too.
func PassPipe(string) error { return errors.ErrUnsupported }
