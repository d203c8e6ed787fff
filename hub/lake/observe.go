package lake

import (
	"context"
	"time"

	"github.com/lake-terminal/lake/node"
	"github.com/lake-terminal/lake/node/spool"
	"github.com/lake-terminal/lake/pty/proctree"
	"github.com/lake-terminal/lake/transport"
	"github.com/lake-terminal/lake/transport/api"
)

// deliverWait is how long a node gets to take an observation before it is spooled.
const deliverWait = 60 * time.Millisecond

// Report hands over what a hook or a wrapper saw, without waiting for long or losing
// it. It starts no node: without one, the record waits in a spool.
func Report(ctx context.Context, opts Options, o api.Observation) error {
	c, err := newClient(opts)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, deliverWait)
	defer cancel()
	o.BootID = proctree.BootID()
	if _, err := (transport.Client{Dial: c.socket}).Observe(ctx, o); err == nil {
		return nil
	}
	return spool.Write(c.layout.Spool(), node.NewPrivacy(c.layout.Home).Observation(o))
}
