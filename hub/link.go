package hub

import (
	"context"
	"errors"
	"io"
	"time"

	"github.com/lake-terminal/lake/hosts"
	"github.com/lake-terminal/lake/transport"
	"github.com/lake-terminal/lake/transport/api"
	"github.com/lake-terminal/lake/transport/mux"
)

// The pause between attempts doubles from the shortest to the longest. A host that
// has refused this one's keys is left for longer, since it may count failed logins.
const (
	shortestPause = 250 * time.Millisecond
	longestPause  = 30 * time.Second
	refusedPause  = 5 * time.Minute
	// steady is how long a connection must last for the pause to start afresh.
	steady = 10 * time.Second
	// greetWait bounds the time from a connection to its first snapshot.
	greetWait = 12 * time.Second
)

// link is one host that the hub has a connection to, or tries to.
type link struct {
	hub    *Hub
	spec   api.HostSpec
	runner bool
	// ctx ends when the host is removed.
	ctx    context.Context
	remove context.CancelFunc
	// hurried cuts a pause short.
	hurried chan struct{}

	// Under the hub's lock.
	// session is set while the host is online, and fault once an attempt has failed.
	session *mux.Session
	fault   *hosts.Error
	// attempts counts those that have come to an end, or to a first snapshot.
	attempts int
	// nodes are what the host last showed: itself, and then those that it relays.
	nodes    []member
	lastSeen time.Time
}

func (h *Hub) newLink(spec api.HostSpec) *link {
	l := &link{hub: h, spec: spec, hurried: make(chan struct{}, 1)}
	l.ctx, l.remove = context.WithCancel(h.ctx)
	return l
}

func (l *link) hurry() {
	select {
	case l.hurried <- struct{}{}:
	default:
	}
}

// keep dials the host whenever it has no connection, until it is removed. It starts
// with first, if that is set.
func (l *link) keep(first io.ReadWriteCloser) {
	for pause := shortestPause; ; pause, first = min(2*pause, longestPause), nil {
		began, conn, err := time.Now(), first, error(nil)
		if conn == nil {
			conn, err = l.hub.dialer.Dial(l.ctx, l.spec)
		}
		if err == nil {
			if err = l.use(l.ctx, conn); time.Since(began) > steady {
				pause = shortestPause
			}
		}
		if l.ctx.Err() != nil {
			return
		}
		fault := l.fail(err)
		wait := transport.Jitter(pause)
		if fault == api.FaultKey {
			wait += refusedPause
		}
		// However many ask for it, a host is dialled no faster than this.
		transport.Sleep(l.ctx, shortestPause/2)
		select {
		case <-time.After(wait - shortestPause/2):
		case <-l.hurried:
		case <-l.ctx.Done():
			return
		}
	}
}

func (l *link) route() string {
	switch {
	case l.runner:
		return transport.RouteRunner
	case hosts.IsPort(l.spec):
		return transport.RoutePort
	}
	return transport.RouteStdio
}

// use keeps the snapshot current for as long as a connection lasts.
func (l *link) use(ctx context.Context, conn io.ReadWriteCloser) error {
	session := mux.Client(conn)
	defer session.Close()
	defer context.AfterFunc(ctx, session.Close)()
	silent := time.AfterFunc(greetWait, session.Close)
	defer silent.Stop()

	id, err := hosts.Identify(ctx, session.Dial, l.route(), l.spec.Fingerprint)
	if err != nil {
		return err
	}
	ctx = transport.WithGrant(ctx, transport.Grant{Visited: []string{l.hub.id}})
	err = transport.Client{Dial: session.Dial}.Watch(ctx, api.StatusRequest{LocalOnly: !l.spec.Relay}, func(status api.Status) error {
		silent.Stop()
		nodes, err := l.accept(id, status)
		if err == nil {
			l.show(session, nodes)
		}
		return err
	})
	if err == nil {
		err = errors.New("it stopped reporting")
	}
	return err
}

func (l *link) show(session *mux.Session, nodes []member) {
	l.hub.alter(func() {
		if l.session != session {
			l.attempts++
			l.hub.Emit(api.EventHostOnline, api.EventData{Name: l.spec.Name})
		}
		origins := make(map[api.Optional]string, len(l.nodes))
		for _, old := range l.nodes {
			origins[old.NodeID] = old.origin
		}
		for i := range nodes {
			if origin := origins[nodes[i].NodeID]; origin != "" {
				nodes[i].origin = origin
			}
		}
		l.session, l.fault, l.nodes = session, nil, nodes
	})
}

func (l *link) fail(err error) api.Fault {
	fault := *hosts.FaultOf(err)
	fault.Message = oneLine(fault.Message)
	l.hub.alter(func() {
		if l.session != nil {
			_, l.lastSeen = l.session.Health()
		}
		if l.fault == nil || l.fault.Fault != fault.Fault && fault.Fault == api.FaultHostKey {
			l.hub.Emit(api.EventHostUnreachable, api.EventData{Name: l.spec.Name, Reason: fault.Message})
		}
		l.session, l.fault = nil, &fault
		l.attempts++
	})
	return fault.Fault
}

// attempt has the host tried now if it is not online, and waits for the outcome.
func (l *link) attempt(ctx context.Context, limit time.Duration) {
	h := l.hub
	h.mu.Lock()
	before, online := l.attempts, l.session != nil
	h.mu.Unlock()
	if online {
		return
	}
	l.hurry()
	h.Changed.Until(ctx, limit, func() bool {
		h.mu.Lock()
		defer h.mu.Unlock()
		return l.attempts > before || l.ctx.Err() != nil
	})
}
