package hub

import (
	"cmp"
	"context"
	"errors"
	"path"
	"slices"
	"sync"
	"time"

	"github.com/lake-terminal/lake/transport/api"
)

// answerWait is how long a host that is online may take over its history.
const answerWait = 20 * time.Second

// sources gives the nodes that a request is for, with nil for this one. It leaves
// the session as its node knows it.
func (h *Hub) sources(ctx context.Context, scope api.Scope, session *string) (sources []*member, err error) {
	var one *member
	switch host, _ := api.SplitRef(*session); {
	case scope.LocalOnly && (!h.isLocal(host) || !h.isLocal(scope.Host)):
		return nil, api.Errorf(api.CodeInvalid, "--local-only asks no other host. Leave it out, or name nothing on one")
	case scope.LocalOnly:
		_, *session = api.SplitRef(*session)
	case host != "" && scope.Host != "" && host != scope.Host:
		return nil, api.Errorf(api.CodeInvalid, "session %s is not on the host %.64q. Leave out --host", *session, scope.Host)
	case host == "" && scope.Host != "":
		one, err = h.reach(ctx, scope.Host)
	case *session != "":
		one, err = h.locate(ctx, session)
	default:
		return append([]*member{nil}, usable(h.settled(ctx, false))...), nil
	}
	return []*member{one}, err
}

func usable(members []member) (online []*member) {
	for i := range members {
		if members[i].usable() {
			online = append(online, &members[i])
		}
	}
	return online
}

// gather asks the sources side by side. Among several, one that turns out to be
// unreachable is left out, as it would have been a moment later.
func gather[T api.Command | api.Event](ctx context.Context, sources []*member, ask func(context.Context, *member) ([]T, error)) ([][]T, error) {
	answers, failures := make([][]T, len(sources)), make([]error, len(sources))
	var asked sync.WaitGroup
	for i, m := range sources {
		asked.Go(func() {
			if m == nil {
				answers[i], failures[i] = ask(ctx, m)
				return
			}
			limited, cancel := context.WithTimeout(ctx, answerWait)
			defer cancel()
			switch answers[i], failures[i] = ask(limited, m); {
			case errors.Is(failures[i], context.DeadlineExceeded) && ctx.Err() == nil:
				failures[i] = api.Errorf(api.CodeFailed, "%s did not answer within %s. Ask for less, or for another --host", m.Name, answerWait)
			case len(sources) > 1 && api.CodeOf(failures[i]) == api.CodeUnavailable:
				answers[i], failures[i] = nil, nil
			}
		})
	}
	asked.Wait()
	return answers, cmp.Or(failures...)
}

// History implements api.Events.
func (h *Hub) History(ctx context.Context, req api.HistoryRequest) ([]api.Command, error) {
	host, session := api.SplitRef(req.Session)
	host = cmp.Or(host, req.Host)
	sources, err := h.sources(ctx, req.Scope, &req.Session)
	// A host that is not there may be a runner that has left.
	departed := api.CodeOf(err) == api.CodeNotFound && host != ""
	switch {
	case !mayRelay(ctx):
		req.Runners = ""
	case departed:
		req.Runners, req.Session, err = path.Base(host), session, nil
		sources = append([]*member{nil}, usable(h.members(ctx))...)
	case host == "" && req.Session == "" && !req.LocalOnly:
		req.Runners = api.AllRunners
	}
	if err != nil {
		return nil, err
	}
	answers, err := gather(ctx, sources, func(ctx context.Context, m *member) ([]api.Command, error) { return h.historyOf(ctx, m, req) })
	commands := withoutCopies(append([]api.Command{}, slices.Concat(answers...)...), sources)
	if err == nil && departed && len(commands) == 0 {
		err = errNoHost(host)
	}
	if len(answers) > 1 {
		slices.SortStableFunc(commands, func(a, b api.Command) int { return b.StartedAt.Compare(a.StartedAt) })
	}
	return commands[:min(len(commands), cmp.Or(req.Limit, api.DefaultLimit))], err
}

func (h *Hub) historyOf(ctx context.Context, m *member, req api.HistoryRequest) ([]api.Command, error) {
	if m == nil {
		return h.Local.History(ctx, req)
	}
	if req.Host = m.address(); !m.link.spec.Relay {
		if req.Runners != "" && req.Runners != api.AllRunners {
			return nil, nil
		}
		req.Runners = ""
	}
	commands, err := send(ctx, h, m, req, Node.History)
	commands = commands[:min(len(commands), cmp.Or(req.Limit, api.DefaultLimit))]
	for i := range commands {
		// Only a relay may speak of another node, and then under its own name.
		if c := &commands[i]; req.Runners != "" && c.NodeID != m.key() && isName(c.Host) {
			c.Host = m.Name + "/" + c.Host
		} else {
			c.Host, c.NodeID = m.Name, m.key()
		}
	}
	return commands, err
}

// withoutCopies drops what is kept of the runners that have answered for themselves.
func withoutCopies(commands []api.Command, sources []*member) []api.Command {
	names := map[string]string{}
	for _, m := range sources {
		if m != nil {
			names[m.key()] = m.Name
		}
	}
	seen := map[[2]string]bool{}
	return slices.DeleteFunc(commands, func(c api.Command) bool {
		key := [2]string{c.NodeID, c.ID}
		name, present := names[c.NodeID]
		if present && name != c.Host || seen[key] {
			return true
		}
		seen[key] = true
		return false
	})
}
