package wiring

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/lake-terminal/lake/pty/detach"
	"github.com/lake-terminal/lake/pty/holder"
	"github.com/lake-terminal/lake/pty/proctree"
	"github.com/lake-terminal/lake/transport"
	"github.com/lake-terminal/lake/transport/api"
)

// answerWait is how long a node gets to start, to answer, or to stop.
const answerWait = 20 * time.Second

func (c *Client) info(ctx context.Context, dial transport.Dialer) (nodeInfo, error) {
	limited, cancel := context.WithTimeout(ctx, answerWait)
	defer cancel()
	info, err := persist(limited, func() (nodeInfo, error) {
		return opInfo.Call(limited, dial, c.opts.Surroundings)
	})
	if err != nil && limited.Err() != nil && ctx.Err() == nil {
		err = c.errSilent()
	}
	return info, err
}

func (c *Client) errSilent() error {
	return api.Errorf(api.CodeUnavailable,
		"the node does not answer. Sessions do not depend on it, so end the process \"lake %s\" with kill -9. Its log is %s", holder.NodeMode, c.layout.Log())
}

// start runs a node in the background, and returns when one is listening. The
// node's output is its reason for not starting, if it has one.
func (c *Client) start(ctx context.Context) error {
	executable, err := c.opts.executable()
	if err != nil {
		return err
	}
	cmd := detach.Command(executable, c.layout.Environ(), holder.NodeMode)
	output, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return fmt.Errorf("cannot start the node: %w. See why with: lake --node", err)
	}
	defer context.AfterFunc(ctx, func() { _ = output.Close() })()
	reason, _ := io.ReadAll(io.LimitReader(output, 4<<10))
	go func() { _ = cmd.Wait() }()
	if len(reason) > 0 {
		return errors.New(strings.TrimSpace(string(reason)))
	}
	return ctx.Err()
}

// stop returns once the node with this pid has let go of its home.
func (c *Client) stop(ctx context.Context, req stopRequest) error {
	process, _ := proctree.Identify(req.PID)
	if _, err := opStop.Call(ctx, c.socket, req); err != nil && api.CodeOf(err) != api.CodeUnavailable {
		return err
	}
	for deadline := time.Now().Add(answerWait); process.Alive() && locked(c.layout); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			return c.errSilent()
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
	}
	return nil
}

func (c *Client) restart(ctx context.Context, pid int) error {
	if err := c.stop(ctx, stopRequest{PID: pid, Restart: true}); err != nil {
		return err
	}
	_, err := c.info(ctx, c.dial)
	return err
}

// Restart replaces the node with a new one. Sessions keep running.
func (c *Client) Restart(ctx context.Context) error {
	info, err := c.info(ctx, c.dial)
	if err != nil {
		return err
	}
	return c.restart(ctx, info.PID)
}

// Process describes the node's.
func (c *Client) Process(ctx context.Context) (pid, goroutines int, err error) {
	info, err := c.info(ctx, c.dial)
	return info.PID, info.Goroutines, err
}

// Repair has the node read all of its database, and salvage it if it is damaged.
func (c *Client) Repair(ctx context.Context) error {
	_, err := opRepair.Call(ctx, c.dial, api.None{})
	return err
}

// Stop stops the node, and reports whether one was running. Sessions keep
// running, and their records wait for the next node.
func Stop(ctx context.Context, opts Options) (bool, error) {
	c, err := NewClient(opts)
	if err != nil || !locked(c.layout) {
		return false, err
	}
	// A node that holds the lock but has no socket is starting or about to make one.
	info, err := c.info(ctx, c.dial)
	if err != nil {
		return false, err
	}
	return true, c.stop(ctx, stopRequest{PID: info.PID})
}
