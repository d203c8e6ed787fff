package node

import (
	"context"
	"time"

	"github.com/lake-terminal/lake/store"
	"github.com/lake-terminal/lake/transport/api"
)

const (
	// saveDelay is how far a live session's stored output may lag. A session that
	// is lost has only what was stored.
	saveDelay = 2 * time.Second
	// fetchWait bounds the wait for a holder's text.
	fetchWait = 5 * time.Second
)

// saveOutputSoon expects the node's lock to be held.
func (n *Node) saveOutputSoon(e *entry) {
	if e.saving {
		return
	}
	e.saving = true
	time.AfterFunc(saveDelay, func() {
		n.mu.Lock()
		e.saving = false
		n.mu.Unlock()
		if _, err := n.Privacy.rules(); err != nil {
			return
		}
		// The end of a session saves its own, which this must not replace.
		if saved := n.outputToSave(e); saved != nil && n.stateNow(e).Session.State.Live() {
			n.writer.add(store.Change{Output: saved}, nil)
		}
	})
}

// outputToSave fetches a session's text, unless it is known not to be wanted.
func (n *Node) outputToSave(e *entry) *store.SavedOutput {
	if rules, err := n.Privacy.rules(); err == nil && !rules.PersistOutput {
		return nil
	}
	ctx, cancel := context.WithTimeout(n.ctx, fetchWait)
	defer cancel()
	output, err := e.holder.Output(ctx, api.OutputRequest{})
	if err != nil {
		return nil
	}
	return &store.SavedOutput{SessionID: e.id, Text: output.Output}
}

func (n *Node) savedOutput(ctx context.Context, id string) (text string, found bool, err error) {
	n.writer.flush(ctx)
	text, err = read(ctx, n, func() (text string, err error) {
		text, found, err = n.store.Output(ctx, id)
		return text, err
	})
	return text, found, err
}
