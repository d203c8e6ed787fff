package node

import (
	"context"
	"fmt"
	"time"

	"github.com/lake-terminal/lake/store"
	"github.com/lake-terminal/lake/transport"
	"github.com/lake-terminal/lake/transport/api"
)

// Mark implements api.Workspaces.
func (n *Node) Mark(ctx context.Context, req api.MarkRequest) (api.Session, error) {
	t, err := n.resolve(ctx, req.Session)
	if err != nil {
		return api.Session{}, err
	}
	id := t.Session.ID
	if req.Read {
		n.hooks.mu.Lock()
		if w := n.hooks.watches[id]; w != nil {
			w.Looked(time.Now())
			n.attend(id, nil)
		}
		n.hooks.mu.Unlock()
	}
	if req.Archived != nil {
		n.mu.Lock()
		n.archived[id] = *req.Archived
		n.mu.Unlock()
		kind := map[bool]string{true: api.EventSessionArchived, false: api.EventSessionUnarchived}[*req.Archived]
		n.writer.add(store.Change{
			Archive: &store.Archive{SessionID: id, Archived: *req.Archived},
			Event:   &api.Event{Time: now(), Type: kind, SessionID: &id, Data: api.EventData{By: transport.Caller(ctx).Who}},
		}, nil)
		n.writer.flush(ctx)
	}
	return n.viewNow(t.State), nil
}

// recallMarks finds the sessions that are archived, and those that a reboot ended.
func (n *Node) recallMarks(ctx context.Context) error {
	archived, err := read(ctx, n, func() ([]string, error) { return n.store.Archived(ctx) })
	if err != nil {
		return err
	}
	rebooted, err := read(ctx, n, func() ([]string, error) { return n.store.EndedByReboot(ctx, n.bootID) })
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, id := range archived {
		n.archived[id] = true
	}
	for _, id := range rebooted {
		n.rebooted[id] = true
	}
	return err
}

// rebootSetting is the boot in which a person was last told what the one before had ended.
const rebootSetting = "reboot_told"

// Greeting is what a person should hear, once, on coming back to this machine.
func (n *Node) Greeting(ctx context.Context) string {
	n.mu.Lock()
	count := 0
	for id := range n.rebooted {
		if !n.archived[id] {
			count++
		}
	}
	n.mu.Unlock()
	if count == 0 {
		return ""
	}
	if told, err := n.Setting(ctx, rebootSetting); err != nil || told == n.bootID || n.SetSetting(ctx, rebootSetting, n.bootID) != nil {
		return ""
	}
	return fmt.Sprintf("this machine has restarted, which ended %d of your sessions. Bring them back with: lake --resume-all", count)
}
