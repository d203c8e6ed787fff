package doctor

import (
	"context"
	"fmt"
	"time"

	"github.com/lake-terminal/lake/hub/lake/wiring"
	"github.com/lake-terminal/lake/pty/holder"
	"github.com/lake-terminal/lake/transport"
	"github.com/lake-terminal/lake/transport/api"
)

const (
	nodeWait   = 10 * time.Second
	holderWait = 2 * time.Second
)

func (e *exam) reachNode(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, nodeWait)
	defer cancel()
	// An older node is reported, and not replaced.
	e.Node.Upgrade = false
	node, err := wiring.Connect(ctx, e.Node)
	var status api.Status
	if err == nil {
		status, err = node.Status(ctx, api.StatusRequest{LocalOnly: true})
	}
	if err != nil && ctx.Err() != nil {
		e.find(Problem, "node", "pgrep -af -- "+holder.NodeMode, "it does not answer. Sessions do not depend on it, so end it with kill -9")
		return
	}
	if err != nil {
		e.find(Problem, "node", "lake --node", "it cannot start: %v", err)
		return
	}
	e.node = node
	switch self, host := transport.Self(), status.Hosts[0]; {
	case self.NewerThan(transport.Hello{Built: host.Built}):
		e.find(Warning, "node", "lake --node-restart", "it is an older build (%s) than this one", host.Version)
	case (transport.Hello{Built: host.Built}).NewerThan(self):
		e.find(Warning, "node", "type -a lake", "it is a newer build (%s) than this one", host.Version)
	default:
		e.ok("node", "%s, pid %d", host.Version, *host.PID)
	}
}

// holders asks each directly, which needs no node.
func (e *exam) holders(ctx context.Context) {
	answered, older := 0, 0
	for _, id := range e.layout.Sessions() {
		asked, cancel := context.WithTimeout(ctx, holderWait)
		switch build, err := holder.At(holder.SocketIn(e.layout.Session(id))).Build(asked); {
		case err == nil && transport.Self().NewerThan(build):
			answered, older = answered+1, older+1
		case err == nil:
			answered++
		case api.CodeOf(err) != api.CodeUnavailable:
			e.find(Problem, "holders", "lake "+id+" --kill", "that of session %s does not answer, or cannot be understood", id)
		}
		cancel()
	}
	detail := fmt.Sprint(answered, " live")
	if older > 0 {
		detail += fmt.Sprintf("; %d from an older build, which keep working", older)
	}
	e.ok("holders", "%s", detail)
}

func (e *exam) hosts(ctx context.Context) {
	if e.node == nil {
		e.find(Warning, "hosts", "lake --node", "not checked, since only the node knows them")
		return
	}
	hosts, err := e.node.Hosts(ctx, api.None{})
	if err != nil {
		e.find(Problem, "hosts", "lake --hosts", "%v", err)
	}
	if len(hosts) == 1 {
		e.ok("hosts", "only this machine")
	}
	for _, h := range hosts {
		switch {
		case h.Local:
		case h.State == api.HostOnline:
			e.ok("hosts", "%s is online, with Lake %s on %s", h.Name, h.Version, h.OS)
		case h.Error == nil || h.Added == nil:
			e.find(Warning, "hosts", "lake --hosts", "%s is %s", h.Name, h.State)
		case h.Fault == api.FaultMissing, h.Fault == api.FaultVersion:
			e.find(Problem, "hosts", command("lake", "--host-install", h.Name), "%s: %s", h.Name, *h.Error)
		default:
			e.find(Problem, "hosts", "lake --hosts", "%s is %s: %s", h.Name, h.State, *h.Error)
		}
	}
}
