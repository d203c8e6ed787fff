package attach

import (
	"io"
	"sync"
	"time"

	"github.com/lake-terminal/lake/pty/screen"
	"github.com/lake-terminal/lake/transport/api"
)

// display writes a session's output to the terminal, and knows how to undo it.
type display struct {
	out io.Writer
	// updates are those that are not output. It closes when the attachment does.
	updates chan api.Update

	mu      sync.Mutex
	tracker screen.Tracker
	// suspended is set while something else has the terminal, and waiting from then
	// until the repaint. Output that was on its way is dropped meanwhile.
	suspended, waiting bool
}

func newDisplay(out io.Writer, attachment api.Attachment) *display {
	d := &display{out: out, updates: make(chan api.Update, 1)}
	go d.run(attachment)
	return d
}

func (d *display) run(attachment api.Attachment) {
	defer close(d.updates)
	for {
		update, err := attachment.Next()
		switch {
		case err != nil:
			return
		case update.Data != nil || update.Repaint:
			d.write(update)
		default:
			d.updates <- update
		}
	}
}

func (d *display) write(update api.Update) {
	d.mu.Lock()
	defer d.mu.Unlock()
	// A terminal that fails here also fails the keyboard, which ends the visit.
	switch {
	case d.suspended:
	case update.Repaint:
		d.waiting = false
		_, _ = d.out.Write(d.tracker.Undo())
	case !d.waiting:
		_, _ = d.out.Write(update.Data)
		_, _ = d.tracker.Write(update.Data)
	}
}

// suspend stops the output, and gives what puts the terminal's modes back.
func (d *display) suspend() string {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.suspended, d.waiting = true, true
	return string(d.tracker.Undo())
}

func (d *display) resume() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.suspended = false
}

// finish is suspend for a closed attachment, and for a terminal that may be stuck.
func (d *display) finish() string {
	undo := make(chan string, 1)
	go func() {
		undo <- d.suspend()
		for range d.updates { // so that run can end
		}
	}()
	select {
	case text := <-undo:
		return text
	case <-time.After(stuckWait):
		return ""
	}
}
