package hub

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/lake-terminal/lake/transport"
	"github.com/lake-terminal/lake/transport/api"
	"github.com/lake-terminal/lake/transport/mux"
)

// member is another node, as it was at one moment. Its slices are shared, and are
// never written to.
type member struct {
	api.Host
	sessions []api.Session
	link     *link
	// session is the link's connection, if it has one.
	session *mux.Session
	// origin is where its events start for a cursor that has no position for it.
	origin string
}

func (m member) direct() bool { return len(m.Path) == 0 }

// usable is a member that requests are sent to when they are for every host.
func (m member) usable() bool { return m.State == api.HostOnline && m.SameAs == "" }

// describe adds what changes too often to be in the view. How a host was added is
// only for this node's owner.
func (m member) describe(ctx context.Context) api.Host {
	host := m.Host
	if m.direct() && !m.Runner && !transport.Caller(ctx).Remote {
		host.Added = &m.link.spec
	}
	if m.session == nil {
		return host
	}
	latency, heard := m.session.Health()
	if heard.IsZero() {
		return host
	}
	milliseconds := float64(latency.Microseconds()) / 1000
	switch {
	case m.direct():
		host.LatencyMS, host.LastSeen = &milliseconds, new(heard.UTC().Truncate(time.Millisecond))
	case host.LatencyMS != nil:
		host.LatencyMS = new(*host.LatencyMS + milliseconds)
	}
	return host
}

// members are the other nodes, without those that the caller has come through.
func (h *Hub) members(ctx context.Context) []member {
	visited := transport.Caller(ctx).Visited
	h.mu.Lock()
	defer h.mu.Unlock()
	if len(visited) > maxHops {
		return nil
	}
	if len(visited) > 0 {
		return h.merge(visited)
	}
	if h.view == nil {
		h.view = h.merge(nil)
	}
	return h.view
}

// members gives the link's nodes in the light of its own state.
func (l *link) members() []member {
	nodes := slices.Clone(l.nodes)
	if len(nodes) == 0 {
		nodes = []member{{link: l, Host: api.Host{Name: l.spec.Name, Runner: l.runner, Via: []string{}, Capabilities: []string{}}}}
	}
	for i := range nodes {
		m := &nodes[i]
		if m.session = l.session; m.session != nil {
			continue
		}
		if m.LatencyMS, m.State = nil, api.HostConnecting; i == 0 && !l.lastSeen.IsZero() {
			m.LastSeen = new(l.lastSeen.UTC().Truncate(time.Millisecond))
		}
		switch {
		case l.fault == nil:
		case i > 0:
			m.fail(api.HostUnreachable, api.FaultRoute, "its relay, "+l.spec.Name+", is unreachable")
		case l.fault.Fault == api.FaultVersion, l.fault.Fault == api.FaultIdentity:
			m.fail(api.HostIncompatible, l.fault.Fault, l.fault.Message)
		default:
			m.fail(api.HostUnreachable, l.fault.Fault, l.fault.Message)
		}
	}
	return nodes
}

func (m *member) fail(state string, fault api.Fault, message string) {
	m.State, m.Fault, m.Error = state, fault, &message
	m.label()
}

// merge shows each node once, by its best route, and gives each a name of its own.
// It expects the lock to be held.
func (h *Hub) merge(visited []string) []member {
	all := []member{}
	for _, l := range h.links {
		all = append(all, l.members()...)
	}
	all = slices.DeleteFunc(all, func(m member) bool {
		return slices.ContainsFunc(visited, func(id string) bool { return passes(m.Host, id) })
	})
	best := map[api.Optional]*member{api.Optional(h.id): {Host: api.Host{Name: h.Name, State: api.HostOnline, Instance: h.instance}}}
	for i := range all {
		if m := &all[i]; m.NodeID != "" && (best[m.NodeID] == nil || m.outranks(best[m.NodeID])) {
			best[m.NodeID] = m
		}
	}
	names := map[string]int{h.Name: 1}
	for i := range all {
		m := &all[i]
		if first := best[m.NodeID]; first != nil && first != m {
			m.yield(first)
		}
		if m.direct() || m.SameAs == "" {
			names[m.Name]++
		}
	}
	all = slices.DeleteFunc(all, func(m member) bool { return !m.direct() && m.SameAs != "" })
	for i := range all {
		if m := &all[i]; !m.direct() && names[m.Name] > 1 {
			m.Name = m.Via[0] + "/" + m.Name
			m.label()
		}
	}
	return all
}

// outranks never lets a relay's word displace a node that has proven itself here and
// is online.
func (m *member) outranks(other *member) bool {
	offline := func(m *member) int { return map[bool]int{false: 1}[m.State == api.HostOnline] }
	return cmp.Or(cmp.Compare(offline(m), offline(other)), cmp.Compare(len(m.Path), len(other.Path))) < 0
}

// yield makes a member the second sight of another, or else its clone.
func (m *member) yield(first *member) {
	m.sessions, m.Counts, m.Cursor = nil, nil, ""
	// A relay that has found a clone shows it as one already.
	if m.Fault == api.FaultIdentity {
		return
	}
	if m.State != api.HostOnline || m.Instance == first.Instance {
		m.SameAs = first.Name
		return
	}
	m.fail(api.HostIncompatible, api.FaultIdentity, fmt.Sprintf(
		"it has the same node id as %s, so one is a clone of the other. On the clone, delete node_key in Lake's home and run: lake --node-restart", first.Name))
}
