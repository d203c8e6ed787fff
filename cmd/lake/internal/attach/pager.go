package attach

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"

	"github.com/creack/pty"

	"github.com/lake-terminal/lake/cmd/lake/internal/tui"
	"github.com/lake-terminal/lake/transport/api"
)

// runPager gives text to the person's own pager. That gets a terminal of its own,
// because the keyboard cannot be made to stop reading the real one.
func runPager(ctx context.Context, t *tui.Terminal, pager, text string) error {
	cmd := exec.CommandContext(ctx, "/bin/sh", "-c", pager)
	cmd.Stdin = strings.NewReader(text)
	// less is told to start at the end, and to stay even if the text fits.
	cmd.Env = append(os.Environ(), "LESS="+os.Getenv("LESS")+" -+F +G")
	terminal, err := pty.StartWithAttrs(cmd, winsize(t.Size), onOwnTerminal())
	if err != nil {
		return fmt.Errorf("cannot start PAGER: %w", err)
	}
	defer func() { _ = terminal.Close() }()

	exited := make(chan error, 1)
	go func() {
		_, _ = io.Copy(t.Out, terminal) // ends with an error when the pager does
		exited <- cmd.Wait()
	}()
	for {
		select {
		case err := <-exited:
			if err != nil {
				return fmt.Errorf("PAGER (%s) failed: %w. Unset it for the built-in one", pager, err)
			}
			return nil
		case t.Size = <-t.Resized:
			_ = pty.Setsize(terminal, winsize(t.Size))
		case key, open := <-t.Keys:
			if _, _ = terminal.Write(key); !open {
				return nil
			}
		}
	}
}

func winsize(size api.Size) *pty.Winsize {
	return &pty.Winsize{Cols: uint16(size.Cols), Rows: uint16(size.Rows)}
}
