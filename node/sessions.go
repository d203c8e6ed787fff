package node

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/agnivade/levenshtein"

	"github.com/lake-terminal/lake/pty/holder"
	"github.com/lake-terminal/lake/pty/proctree"
	"github.com/lake-terminal/lake/store"
	"github.com/lake-terminal/lake/transport/api"
)

// recentFor is how long an ended session stays in the usual list.
const recentFor = 24 * time.Hour

// target is a session that a request named. Only one that is being followed has
// an entry.
type target struct {
	holder.State
	entry *entry
}

func (t target) live() bool { return t.Session.State.Live() }

// followed gives the sessions in memory: live ones first, oldest first, and then
// the ended ones, latest first.
func (n *Node) followed() []target { return n.followedIf(func(*entry) bool { return true }) }

// followedIf copies only those that are wanted, which is asked under the node's lock.
func (n *Node) followedIf(wanted func(*entry) bool) (targets []target) {
	n.mu.Lock()
	for _, e := range n.sessions {
		if e.known() && wanted(e) {
			targets = append(targets, target{e.state, e})
		}
	}
	n.mu.Unlock()
	slices.SortFunc(targets, listOrder)
	return targets
}

func listOrder(a, b target) int {
	x, y := a.Session, b.Session
	switch {
	case x.EndedAt == nil && y.EndedAt == nil:
		return cmp.Or(x.CreatedAt.Compare(y.CreatedAt), cmp.Compare(x.ID, y.ID))
	case x.EndedAt == nil:
		return -1
	case y.EndedAt == nil:
		return 1
	}
	return y.EndedAt.Compare(*x.EndedAt)
}

// resolve finds a session by id, name or id prefix, preferring live ones.
func (n *Node) resolve(ctx context.Context, ref string) (target, error) {
	if ref == "" {
		return target{}, api.Errorf(api.CodeInvalid, "no session was named. See them with: lake --list")
	}
	var prefixed []target
	for _, t := range n.followedIf(func(e *entry) bool { return strings.HasPrefix(e.id, ref) || e.state.Session.Label() == ref }) {
		if t.Session.ID == ref || t.Session.Label() == ref && (t.live() || len(prefixed) == 0) {
			return t, nil
		}
		if len(ref) >= api.MinIDPrefix && strings.HasPrefix(t.Session.ID, ref) {
			prefixed = append(prefixed, t)
		}
	}
	if len(prefixed) == 0 {
		rows, err := read(ctx, n, func() ([]store.Session, error) { return n.store.FindEnded(ctx, ref) })
		if err != nil {
			return target{}, err
		}
		for _, row := range rows {
			prefixed = append(prefixed, target{State: stateOf(row)})
		}
	}
	switch len(prefixed) {
	case 0:
		return target{}, api.Errorf(api.CodeNotFound, "no session %.64q. %s", ref, suggest(ref, n.followed()))
	case 1:
		return prefixed[0], nil
	}
	return target{}, api.Errorf(api.CodeInvalid, "%q starts the ids of several sessions, such as %s and %s. Give more of it",
		ref, prefixed[0].Session.ID, prefixed[1].Session.ID)
}

func suggest(ref string, sessions []target) string {
	hint, nearest := "See them with: lake --list", max(len(ref)/2, 2)+1
	for _, t := range sessions {
		for _, name := range []string{t.Session.Label(), t.Session.ID} {
			if len(ref) > maxName {
				continue
			}
			if d := levenshtein.ComputeDistance(strings.ToLower(ref), strings.ToLower(name)); d < nearest {
				hint, nearest = fmt.Sprintf("Did you mean %q? See them all with: lake --list", name), d
			}
		}
	}
	return hint
}

// resolveLive is resolve for what needs a running shell.
func (n *Node) resolveLive(ctx context.Context, ref string) (target, error) {
	t, err := n.resolve(ctx, ref)
	if err == nil {
		err = t.Session.NoTerminal()
	}
	if err == nil && !t.live() {
		err = api.Errorf(api.CodeEnded, "session %q %s. Start a new shell in its place with: lake %s --resume", t.Session.Label(), howEnded(t.State), ref)
	}
	return t, err
}

func howEnded(state holder.State) string {
	switch s := state.Session; {
	case state.Killed:
		return "was killed"
	case s.State == api.SessionLost:
		return "was lost"
	case s.ExitCode != nil:
		return fmt.Sprintf("has exited with status %d", *s.ExitCode)
	}
	return "has ended"
}

// view is a session as clients see it.
func (n *Node) view(state holder.State, r *rules) api.Session {
	s := state.Session
	s.Ref, s.Host, s.NodeID, s.Reconnectable = s.ID, n.name, n.ID, s.State.Live() && !observed(s)
	s.Attention = api.AttentionNone
	n.mu.Lock()
	if e := n.sessions[s.ID]; e != nil && e.episode != nil && s.State.Live() {
		s.Attention, s.Episode = e.attention, e.episode
	}
	s.Archived, s.EndedByReboot = n.archived[s.ID], n.rebooted[s.ID]
	n.mu.Unlock()
	s.PID, s.HolderPID = nil, nil
	if s.State.Live() {
		if state.Shell.PID != 0 {
			s.PID = &state.Shell.PID
		}
		if s.Reconnectable {
			s.HolderPID = &state.Holder.PID
		}
		// A background job ends without a sound, so the holder may not know.
		s.Processes = slices.DeleteFunc(slices.Clone(s.Processes), func(p api.Process) bool { return proctree.IDOf(p).Gone() })
	} else {
		s.Clients, s.Processes = 0, nil
	}
	return r.live(s)
}

func (n *Node) viewNow(state holder.State) api.Session {
	rules, _ := n.Privacy.rules() // without rules, everything is masked
	return n.view(state, rules)
}

// Get implements api.Sessions.
func (n *Node) Get(ctx context.Context, ref api.SessionRef) (api.Session, error) {
	t, err := n.resolve(ctx, ref.Session)
	if err != nil {
		return api.Session{}, err
	}
	return n.viewNow(t.State), nil
}

// List implements api.Sessions.
func (n *Node) List(ctx context.Context, req api.ListRequest) ([]api.Session, error) {
	since := time.Now().Add(-recentFor)
	if req.All {
		since = time.Time{}
	}
	// A session leaves memory only after its row is there, so none is missed.
	targets := n.followed()
	rows, err := read(ctx, n, func() ([]store.Session, error) { return n.store.EndedSessions(ctx, since) })
	if err != nil {
		return nil, err
	}
	inMemory := make(map[string]bool, len(targets))
	for _, t := range targets {
		inMemory[t.Session.ID] = true
	}
	for _, row := range rows {
		if !inMemory[row.ID] {
			targets = append(targets, target{State: stateOf(row)})
		}
	}
	slices.SortStableFunc(targets, listOrder)

	rules, _ := n.Privacy.rules() // without rules, everything is masked
	sessions := make([]api.Session, 0, len(targets))
	for _, t := range targets {
		if t.live() || !t.Killed {
			sessions = append(sessions, n.view(t.State, rules))
		}
	}
	return sessions, nil
}
