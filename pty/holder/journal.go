package holder

import (
	"context"
	"encoding/json"
	"io"
	"time"

	"github.com/lake-terminal/lake/transport"
	"github.com/lake-terminal/lake/transport/api"
)

// maxJournal bounds the records kept while no node commits them. Past it the
// oldest go. Each carries the whole state, so the rest still make sense.
const maxJournal = 64 << 20

// commitWait is how long an answer waits for its records to be committed, so
// that whoever gets it finds them in the history. A locked database costs no more.
const commitWait = 200 * time.Millisecond

// journal is the records that no node has committed, and the link to the node.
type journal struct {
	// reports are encoded, and numbered from committed+1.
	reports   [][]byte
	bytes     int
	committed int64

	link *link
	node NodeAddress
	// abandoned is set once no node can ever come, because the home has gone.
	abandoned bool
	revival   *time.Timer
}

type link struct {
	// wake says that there is something to send.
	wake chan struct{}
	drop context.CancelFunc
}

func (j *journal) settled() bool { return len(j.reports) == 0 || j.abandoned }

func (j *journal) forget(upTo int64) {
	for j.committed < upTo && len(j.reports) > 0 {
		j.bytes -= len(j.reports[0])
		j.reports[0] = nil
		j.reports = j.reports[1:]
		j.committed++
	}
}

func (s *session) event(kind string, data api.EventData) *api.Event {
	return &api.Event{Time: now(), Type: kind, SessionID: &s.id, Data: data}
}

// record keeps something for the node to commit.
func (s *session) record(r Record) {
	s.state.Record++
	report, _ := json.Marshal(Report{State: s.snapshot(), Record: &r}) // plain data cannot fail
	j := &s.journal
	j.reports = append(j.reports, report)
	for j.bytes += len(report); j.bytes > maxJournal; {
		j.forget(j.committed + 1)
	}
	s.publish()
}

// publish has the node told of the live state.
func (s *session) publish() {
	if l := s.journal.link; l != nil {
		signalOnce(l.wake)
	}
}

func signalOnce(wake chan<- struct{}) {
	select {
	case wake <- struct{}{}:
	default:
	}
}

func (s *session) snapshot() State {
	state := s.state
	session := &state.Session
	session.Clients = len(s.clients.all)
	session.Title = s.title()
	if !s.lastOut.IsZero() {
		session.LastOutputAt = new(s.lastOut.UTC().Truncate(time.Millisecond))
	}
	if c := s.commands.front(); c != nil && !c.private {
		session.Command, state.Driver = &c.Text, c.Agent
	}
	switch {
	case s.ended():
		session.State = api.SessionExited
	case s.commands.front() != nil || s.execs.first != nil:
		session.State = api.SessionRunning
	default:
		session.State = api.SessionIdle
	}
	return state
}

func (s *session) awaitCommit(ctx context.Context) {
	latest := s.state.Record
	s.awaitUpTo(ctx, commitWait, func() bool { return s.journal.link == nil || s.journal.committed >= latest })
}

// Link serves opLink.
func (s *session) Link(ctx context.Context, node NodeAddress, stream *transport.Stream) (api.None, error) {
	ctx, drop := context.WithCancel(ctx)
	defer drop()
	l := &link{wake: make(chan struct{}, 1), drop: drop}
	s.mu.Lock()
	if s.journal.link != nil {
		s.journal.link.drop()
	}
	s.journal.link, s.journal.node = l, node
	s.journal.revival.Stop()
	s.glanceSoon()
	s.mu.Unlock()

	go s.report(ctx, l, stream)
	context.AfterFunc(ctx, func() { _ = stream.Close() })
	last := s.obey(stream)

	s.mu.Lock()
	defer s.mu.Unlock()
	if s.journal.link == l {
		s.journal.link = nil
		s.changed.Broadcast()
		s.nodeLeft(last)
	}
	return api.None{}, io.EOF
}

// report takes the lock as it needs it, and sends until the link ends.
func (s *session) report(ctx context.Context, l *link, stream *transport.Stream) {
	for sent := int64(0); ; {
		s.mu.Lock()
		j := &s.journal
		unsent := append([][]byte{}, j.reports[max(sent-j.committed, 0):]...)
		live := Report{State: s.snapshot(), Glance: s.glances.unsent}
		sent, s.glances.unsent = live.State.Record, nil
		s.mu.Unlock()

		for _, report := range unsent {
			if stream.Write(transport.KindItem, report) != nil {
				return
			}
		}
		if transport.WriteJSON(stream, transport.KindItem, live) != nil {
			return
		}
		select {
		case <-l.wake:
		case <-ctx.Done():
			return
		}
	}
}

// obey takes the lock as it needs it. It follows the node's directives until the
// link ends or has no more use, and returns the last.
func (s *session) obey(stream *transport.Stream) (last Directive) {
	for {
		kind, payload, err := stream.Read()
		if err != nil {
			return last
		}
		if kind != transport.KindControl {
			continue
		}
		if last, err = transport.Decode[Directive](payload); err != nil || last.Stopping || last.Restarting {
			return last
		}
		if last.Relisten {
			_ = s.door.open() // the node asks again if this fails
		}
		s.mu.Lock()
		s.journal.forget(last.Committed)
		s.takeAgent(last)
		s.changed.Broadcast()
		done := s.ended() && s.journal.settled()
		s.mu.Unlock()
		if done {
			return Directive{Stopping: true}
		}
	}
}
