package holder

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/lake-terminal/lake/pty/detach"
	"github.com/lake-terminal/lake/transport"
	"github.com/lake-terminal/lake/transport/api"
	"github.com/lake-terminal/lake/transport/local"
)

// oneThread is set for a holder alone. More threads only cost it memory.
const oneThread = "GOMAXPROCS=1"

// startWait bounds a holder's start, which can hang on a dead network mount.
const startWait = 20 * time.Second

// startReply is a new holder's one line of output.
type startReply struct {
	Error *api.Error `json:"error"`
}

// Start runs a holder with the environment env, and returns once its shell runs
// and its socket is open. The caller calls reap when the holder is about to exit
// or has.
func Start(executable string, env []string, spec Spec) (reap func(), err error) {
	input, err := json.Marshal(spec)
	if err != nil {
		return nil, err
	}
	cmd := detach.Command(executable, append(slices.Clip(env), oneThread), Mode, spec.Session.ID)
	cmd.Stdin = bytes.NewReader(input)
	output, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return nil, fmt.Errorf("cannot start a holder: %w. If Lake has moved, run: lake --node-restart", err)
	}
	reap = func() { _ = cmd.Wait() } // its status says nothing that its records do not
	hung := time.AfterFunc(startWait, func() { _ = cmd.Process.Kill() })
	line, _ := io.ReadAll(output)
	hung.Stop()
	_ = output.Close()

	reply, err := transport.Decode[startReply](line)
	if err != nil {
		reply.Error = &api.Error{Code: api.CodeFailed, Message: "the session's holder died or hung as it started. Check the directory, and the limits on processes and memory"}
	}
	if reply.Error != nil {
		reap()
		return nil, reply.Error
	}
	return reap, nil
}

// Client talks to one holder.
type Client struct {
	api.Terminals
	dial transport.Dialer
}

// At is the client of the holder that listens at socket.
func At(socket string) Client {
	dial := local.Dialer(socket)
	return Client{Terminals: transport.Client{Dial: dial}, dial: dial}
}

// End ends the session's whole process tree, and gives its final state.
func (c Client) End(ctx context.Context, kill bool) (State, error) {
	return opEnd.Call(ctx, c.dial, endRequest{Kill: kill})
}

// Rename gives the session a name, which the caller has checked.
func (c Client) Rename(ctx context.Context, name string) (State, error) {
	return opRename.Call(ctx, c.dial, api.RenameRequest{Name: name})
}

// Glance gives the terminal as it is now.
func (c Client) Glance(ctx context.Context) (*Glance, error) {
	return opGlance.Call(ctx, c.dial, api.None{})
}

// Build gives the Lake that the holder was started from.
func (c Client) Build(ctx context.Context) (transport.Hello, error) {
	call, err := opGlance.Open(ctx, c.dial, api.None{})
	if err != nil {
		return transport.Hello{}, err
	}
	defer call.End()
	return call.Server, nil
}

// Switch sends the terminal that is attached to this session on to another. The
// error's code is api.CodeNotFound if device is not this session's terminal.
func (c Client) Switch(ctx context.Context, device uint64, target string) error {
	_, err := opSwitch.Call(ctx, c.dial, switchRequest{Device: device, Target: target})
	return err
}

// Link is a node's lasting connection to a holder. A new one replaces the old.
type Link struct{ call *transport.Call }

// Link connects as the holder's node, until the context ends.
func (c Client) Link(ctx context.Context, node NodeAddress) (Link, error) {
	call, err := opLink.Open(ctx, c.dial, node)
	return Link{call}, err
}

// Next gives the records that no node has committed, then the live state, and
// from then on each change.
func (l Link) Next() (Report, error) {
	for {
		kind, payload, err := l.call.Next()
		if err != nil {
			return Report{}, err
		}
		if kind == transport.KindItem {
			return transport.Decode[Report](payload)
		}
	}
}

// Tell sends a directive. If it is lost, so is the link, and Next says so.
func (l Link) Tell(d Directive) { _ = transport.WriteJSON(l.call.Stream, transport.KindControl, d) }

// Close drops the link.
func (l Link) Close() { l.call.End() }
