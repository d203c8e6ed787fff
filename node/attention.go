package node

import (
	"context"

	"github.com/lake-terminal/lake/store"
	"github.com/lake-terminal/lake/transport/api"
)

// Flag says that a session needs a person, for as long as it lives.
func (n *Node) Flag(ctx context.Context, ref, reason string) error {
	t, err := n.resolveLive(ctx, ref)
	if err != nil {
		return err
	}
	n.mu.Lock()
	t.entry.flag = reason
	n.mu.Unlock()
	n.writer.add(store.Change{Event: &api.Event{
		Time: now(), Type: api.EventAttention, SessionID: &t.Session.ID, Data: api.EventData{Attention: api.AttentionRequired, Reason: reason},
	}}, nil)
	return nil
}

func (n *Node) attention(s api.Session) (level string, reason *string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if e := n.sessions[s.ID]; e != nil && e.flag != "" && s.State.Live() {
		return api.AttentionRequired, new(e.flag)
	}
	return api.AttentionNone, nil
}
