package node

import (
	"context"
	"errors"
	"io/fs"
	"time"

	"github.com/lake-terminal/lake/node/spool"
	"github.com/lake-terminal/lake/store"
	"github.com/lake-terminal/lake/transport/api"
)

// Observe implements api.Agents. It never waits for the database, so it puts a command in
// the spool before it answers, where that outlives this node.
func (n *Node) Observe(_ context.Context, o api.Observation) (none api.None, err error) {
	n.hooks.mu.Lock()
	defer n.hooks.mu.Unlock()
	n.drainSpool()
	if n.observe(o); len(o.Calls) == 0 {
		return none, nil
	}
	o.Question = ""
	path, err := spool.Write(n.Layout.Spool(), n.Privacy.Observation(o))
	if err == nil {
		n.unspool(path)
	}
	return none, err
}

// drainSpool takes what hooks, or an earlier node, have left.
func (n *Node) drainSpool() {
	for _, path := range spool.List(n.Layout.Spool()) {
		if _, taken := n.hooks.spooled.Load(path); taken {
			continue
		}
		o, err := spool.Read(path)
		// A file that cannot be opened just now waits its turn. One that is garbled goes.
		if errors.As(err, new(*fs.PathError)) && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, fs.ErrPermission) {
			return
		}
		if err == nil {
			n.observe(o)
		}
		n.unspool(path)
	}
}

// unspool removes a file once all that is queued has been committed.
func (n *Node) unspool(path string) {
	n.hooks.spooled.Store(path, true)
	n.writer.add(store.Change{}, func() {
		if spool.Remove(path) {
			n.hooks.spooled.Delete(path)
		}
	})
}

// catchUp lets a reader see all that has been reported.
func (n *Node) catchUp(ctx context.Context, limit time.Duration) {
	n.hooks.mu.Lock()
	n.drainSpool()
	n.hooks.mu.Unlock()
	n.writer.flushWithin(ctx, limit)
}
