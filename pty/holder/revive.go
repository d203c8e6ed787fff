package holder

import (
	"context"
	"errors"
	"io/fs"
	"math/rand/v2"
	"os"
	"slices"
	"time"

	"github.com/lake-terminal/lake/pty/detach"
	"github.com/lake-terminal/lake/transport/local"
)

const (
	// Holders wait a random time up to firstRevival after a crash, so that one of
	// them starts a node and the others find it there.
	firstRevival = 400 * time.Millisecond
	// handover is the time that a node which is expected gets to make its link.
	handover       = 3 * time.Second
	slowestRevival = time.Minute
)

// nodeLeft decides what to do about a link that ended with this directive.
func (s *session) nodeLeft(last Directive) {
	switch {
	case last.Restarting:
		s.reviveNodeAfter(handover)
	case !last.Stopping:
		s.reviveNodeAfter(firstRevival/8 + rand.N(firstRevival))
	}
}

// reviveNodeAfter starts a node unless one links first, and keeps trying, ever
// more slowly, until one does.
func (s *session) reviveNodeAfter(delay time.Duration) {
	var timer *time.Timer
	timer = s.after(delay, func() {
		j := &s.journal
		if j.link != nil || j.revival != timer {
			return
		}
		_, err := os.Stat(j.node.Home)
		if j.abandoned = errors.Is(err, fs.ErrNotExist); j.abandoned {
			s.changed.Broadcast()
			return
		}
		s.reviveNodeAfter(min(2*delay+time.Second, slowestRevival))
		node := j.node
		s.unlocked(func() {
			_ = s.door.open() // if this fails, the next round tries again
			startNode(node)
		})
	})
	s.journal.revival = timer
}

func startNode(node NodeAddress) {
	if conn, err := local.Dialer(node.Socket)(context.Background(), ""); err == nil {
		_ = conn.Close()
		return
	}
	env := slices.DeleteFunc(os.Environ(), func(entry string) bool { return entry == oneThread })
	cmd := detach.Command(node.Executable, env, NodeMode)
	if cmd.Start() == nil {
		go func() { _ = cmd.Wait() }()
	}
}
