package console

import "os"

// notifyResize does nothing, since Windows sends no signal for it.
func notifyResize(chan<- os.Signal) {}

// Umask is nil, since Windows has none.
func Umask() *int { return nil }

// InputReady is not known here.
func InputReady() bool { return false }
