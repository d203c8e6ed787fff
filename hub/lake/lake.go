// Package lake is Lake's Go API, along with the types in transport/api. Connect reaches
// this user's node and, through it, every host.
package lake

import (
	"context"
	"io"

	"github.com/lake-terminal/lake/hub/lake/wiring"
	"github.com/lake-terminal/lake/transport/api"
)

// Options choose a node.
type Options struct {
	// Home is the node's folder. The default is $LAKE_HOME, or ~/.lake_terminal.
	Home string
	// Executable is the lake binary that runs the node and its holders. The default
	// is the one on PATH.
	Executable string
}

func (o Options) wired() wiring.Options {
	return wiring.Options{Home: o.Home, Executable: o.Executable}
}

// Client is the local node. It holds no connection between calls, so it needs no
// closing, and it starts the node again whenever that has gone. It is safe for
// concurrent use.
type Client struct {
	api.Service
	node *wiring.Client
}

// Connect reaches the local node, starting it if it is not running.
func Connect(ctx context.Context, opts Options) (*Client, error) {
	node, err := wiring.Connect(ctx, opts.wired())
	if err != nil {
		return nil, err
	}
	return &Client{Service: node, node: node}, nil
}

// ReadOnly gives a context whose calls the node serves only if they change nothing.
func ReadOnly(ctx context.Context) context.Context { return wiring.ReadOnly(ctx) }

// Resolve says who is behind a process of this user's: an agent or a person, with the
// evidence. Put the result for os.Getpid() in a request to have the work attributed.
func (c *Client) Resolve(ctx context.Context, pid int) api.Attribution {
	return c.node.CallerOf(ctx, pid)
}

// Hook takes one payload of a provider's native hook, as `lake --hook` does. It starts no
// node: without one, the record waits on disk, redacted.
func Hook(ctx context.Context, opts Options, provider string, payload io.Reader) error {
	return wiring.ReportHook(ctx, opts.wired(), provider, payload, func() {})
}
