package node

import (
	"context"
	"time"

	"github.com/lake-terminal/lake/store"
	"github.com/lake-terminal/lake/transport/api"
)

// pin turns an optional reference into a session's id, and lets what is queued
// be committed before it is read.
func (n *Node) pin(ctx context.Context, ref *string) error {
	n.catchUp(ctx, drainWait)
	if *ref == "" {
		return nil
	}
	t, err := n.resolve(ctx, *ref)
	// Events are kept for longer than their sessions.
	if api.CodeOf(err) == api.CodeNotFound && api.IsSessionID(*ref) {
		if events, _ := n.store.Events(ctx, api.EventsRequest{Session: *ref, Limit: 1}); len(events) > 0 {
			return nil
		}
	}
	*ref = t.Session.ID
	return err
}

// History implements api.Events.
func (n *Node) History(ctx context.Context, req api.HistoryRequest) ([]api.Command, error) {
	// A runner's sessions are known only by the ids in its commands.
	if req.Runners != "" {
		n.catchUp(ctx, drainWait)
	} else if err := n.pin(ctx, &req.Session); err != nil {
		return nil, err
	}
	commands, err := read(ctx, n, func() ([]api.Command, error) { return n.store.History(ctx, req) })
	for i := range commands {
		if c := &commands[i]; c.NodeID == "" {
			c.Host, c.NodeID = n.name, n.ID
		}
	}
	return commands, err
}

// Events implements api.Events.
func (n *Node) Events(ctx context.Context, req api.EventsRequest) ([]api.Event, error) {
	if err := n.pin(ctx, &req.Session); err != nil {
		return nil, err
	}
	events, err := read(ctx, n, func() ([]api.Event, error) { return n.store.Events(ctx, req) })
	for i := range events {
		events[i].Host, events[i].NodeID = n.name, n.ID
	}
	return events, err
}

// Subscribe implements api.Events.
func (n *Node) Subscribe(ctx context.Context, req api.SubscribeRequest, deliver func(api.Event) error) error {
	if err := n.pin(ctx, &req.Session); err != nil {
		return err
	}
	return n.store.Follow(ctx, req, func(event api.Event) error {
		event.Host, event.NodeID = n.name, n.ID
		return deliver(event)
	})
}

// Purge applies retention now.
func (n *Node) Purge(ctx context.Context, _ api.None) (api.PurgeResult, error) {
	rules, err := n.Privacy.rules()
	if err != nil {
		return api.PurgeResult{}, err
	}
	n.writer.flush(ctx)
	at := time.Now()
	return read(ctx, n, func() (api.PurgeResult, error) {
		return n.store.Purge(ctx, store.Retention{
			CommandsBefore: at.Add(-rules.CommandRetention), EventsBefore: at.Add(-rules.EventRetention), DropOutput: !rules.PersistOutput,
		})
	})
}

// Retention runs soon after the start, out of the way of the request that
// started the node, and then every hour.
const (
	firstRetention = time.Second
	retainEvery    = time.Hour
)

func (n *Node) retain() {
	for pause := firstRetention; ; pause = retainEvery {
		select {
		case <-time.After(pause):
		case <-n.ctx.Done():
			return
		}
		if _, err := n.Purge(n.ctx, api.None{}); err != nil && n.ctx.Err() == nil {
			n.Log.Error("applying retention", "error", err)
		}
		_ = n.store.PrepareSearch(n.ctx) // a search meets the same failure, and reports it
	}
}
