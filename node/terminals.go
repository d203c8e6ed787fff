package node

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/lake-terminal/lake/node/agent"
	"github.com/lake-terminal/lake/pty/holder"
	"github.com/lake-terminal/lake/transport"
	"github.com/lake-terminal/lake/transport/api"
)

// relistenWait is how long a holder gets to replace its deleted socket.
const relistenWait = 3 * time.Second

// reach is resolveLive for what is about to dial the holder.
func (n *Node) reach(ctx context.Context, ref string) (target, error) {
	t, err := n.resolveLive(ctx, ref)
	if err != nil {
		return t, err
	}
	there := func() bool {
		_, err := os.Lstat(holder.SocketIn(n.Layout.Session(t.Session.ID)))
		return !errors.Is(err, fs.ErrNotExist) || runtime.GOOS == "windows"
	}
	if !there() {
		n.tellAll(holder.Directive{Relisten: true})
		until(ctx, relistenWait, there)
	}
	return t, nil
}

// Locate gives the socket of a live session's holder, for a local client that
// talks to it directly and so is not disturbed by a restart of the node.
func (n *Node) Locate(ctx context.Context, ref api.SessionRef) (socket string, err error) {
	t, err := n.reach(ctx, ref.Session)
	if err != nil {
		return "", err
	}
	return holder.SocketIn(n.Layout.Session(t.Session.ID)), nil
}

// Attach implements api.Terminals.
func (n *Node) Attach(ctx context.Context, req api.AttachRequest) (api.Attachment, error) {
	t, err := n.reach(ctx, req.Session)
	if err != nil {
		return nil, err
	}
	if caller := transport.Caller(ctx); caller.Remote {
		req.AgentSocket, req.Window = caller.AgentSocket, ""
	}
	return t.entry.holder.Attach(ctx, req)
}

// Exec implements api.Terminals.
func (n *Node) Exec(ctx context.Context, req api.ExecRequest, streams api.ExecIO) (api.ExecResult, error) {
	t, err := n.reach(ctx, req.Session)
	if err != nil {
		return api.ExecResult{}, err
	}
	return t.entry.holder.Exec(ctx, req, streams)
}

// Send implements api.Terminals.
func (n *Node) Send(ctx context.Context, req api.SendRequest) (api.Sent, error) {
	t, err := n.reach(ctx, req.Session)
	if err != nil {
		return api.Sent{}, err
	}
	if req.IfWaiting != "" {
		if req.IfInputs, err = n.stillWaiting(ctx, t, req.IfWaiting); err != nil {
			return api.Sent{}, err
		}
	}
	// An agent that is busy takes typed text and its Enter for one paste, and submits
	// nothing. A short answer stays keys, since a menu ignores pastes.
	const shortAnswer = 3
	req.Paste = req.Paste || req.Enter && len(req.Text) > shortAnswer &&
		slices.ContainsFunc(t.Session.Processes, func(p api.Process) bool { return p.Foreground && agent.Runs(p) })
	return t.entry.holder.Send(ctx, req)
}

// Wait implements api.Terminals.
func (n *Node) Wait(ctx context.Context, req api.WaitRequest) (api.ExecResult, error) {
	t, err := n.reach(ctx, req.Session)
	if err == nil {
		return t.entry.holder.Wait(ctx, req)
	}
	if t.Session.State == api.SessionExited && (req.Until == "exit" || req.Until == "idle") {
		return api.ExecResult{SessionID: t.Session.ID, State: api.CommandFinished, ExitCode: t.Session.ExitCode}, nil
	}
	return api.ExecResult{}, err
}

// Output implements api.Terminals.
func (n *Node) Output(ctx context.Context, req api.OutputRequest) (api.Output, error) {
	t, err := n.reach(ctx, req.Session)
	if err == nil {
		return t.entry.holder.Output(ctx, req)
	}
	if api.CodeOf(err) != api.CodeEnded {
		return api.Output{}, err
	}
	text, found, err := n.savedOutput(ctx, t.Session.ID)
	if err != nil {
		return api.Output{}, err
	}
	if !found {
		return api.Output{}, api.Errorf(api.CodeEnded, `session %q %s, and its output was not stored. To keep output, set "persist_output": true in privacy.json`,
			t.Session.Label(), howEnded(t.State))
	}
	keep := req.Lines
	if req.Screen {
		keep = t.Session.Size.Rows
	}
	if lines := strings.SplitAfter(strings.TrimSuffix(text, "\n"), "\n"); keep > 0 && keep < len(lines) {
		text = strings.Join(lines[len(lines)-keep:], "") + "\n"
	}
	return api.Output{SessionID: t.Session.ID, Output: text, Saved: true}, nil
}
