package console

import (
	"context"
	"os"
	"time"

	"golang.org/x/sys/windows"

	"github.com/lake-terminal/lake/transport"
)

// watchSize looks now and then, since Windows sends no signal.
func watchSize(changed func()) (stop func()) {
	const every = 200 * time.Millisecond
	ctx, stop := context.WithCancel(context.Background())
	go func() {
		for size := (localTerminal{}).Size(); transport.Sleep(ctx, every); {
			if now := (localTerminal{}).Size(); now != size {
				size = now
				changed()
			}
		}
	}()
	return stop
}

// enableEscapes has the console act on escape sequences, as Windows Terminal does anyway.
func enableEscapes() {
	var mode uint32
	if out := windows.Handle(os.Stdout.Fd()); windows.GetConsoleMode(out, &mode) == nil {
		_ = windows.SetConsoleMode(out, mode|windows.ENABLE_PROCESSED_OUTPUT|windows.ENABLE_VIRTUAL_TERMINAL_PROCESSING)
	}
}

// ShellFor gives the arguments that run shell text.
func ShellFor(text string) []string { return []string{"powershell", "-NoProfile", "-Command", text} }

// Umask is nil, since Windows has none.
func Umask() *int { return nil }

// InputReady is not known here.
func InputReady() bool { return false }
