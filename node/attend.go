package node

import (
	"context"
	"crypto/rand"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/lake-terminal/lake/node/agent"
	"github.com/lake-terminal/lake/node/attention"
	"github.com/lake-terminal/lake/pty/holder"
	"github.com/lake-terminal/lake/pty/proctree"
	"github.com/lake-terminal/lake/store"
	"github.com/lake-terminal/lake/transport/api"
)

// watch is what the node knows of the agent in one session. It is under the lock of
// the hooks.
type watch struct {
	*attention.Tracker
	// process is the agent's own, if it is in this session's tree.
	process api.Process
	// glance is the last that was taken in.
	glance holder.Glance
	// told is what the session was last told of its agent, and link is how.
	told    *api.Agent
	link    *holder.Link
	present bool
	verdict attention.Verdict
	episode *api.Episode
	// inherited is an earlier node's episode, which this one goes on with if it finds the same.
	inherited *api.Event
}

// attend brings a session's agent and attention up to date. It expects the lock of
// the hooks to be held.
func (n *Node) attend(id string, glance *holder.Glance) {
	n.mu.Lock()
	e := n.sessions[id]
	if e == nil || !e.known() {
		n.mu.Unlock()
		delete(n.hooks.watches, id)
		delete(n.hooks.inherited, id)
		return
	}
	state, link := e.state, e.link
	n.mu.Unlock()

	c, now := n.hooks.residentOf(id), time.Now()
	process, provider := n.agentIn(state.Session)
	if !state.Session.State.Live() || c == nil && provider == "" && state.Driver == nil {
		n.unwatch(e, link)
		if !state.Session.State.Live() {
			delete(n.hooks.inherited, id)
		}
		return
	}
	w := n.watchOf(id, c != nil || provider != "")
	if w.process.PID != process.PID && w.process.PID != 0 {
		w.Tracker = attention.New(now) // another agent has taken its place
	}
	w.process = process
	if c != nil {
		provider = c.who.Agent.Provider
	}
	if glance != nil {
		n.takeGlance(w, *glance, provider, now)
	}

	work := attention.Work{Terminal: !observed(state.Session)}
	if c != nil {
		work.Subagents, work.Command = c.subagentsAtWork(), c.commandAtWork()
	}
	verdict := w.Judge(now, n.settings().Attention.Limits, work)
	if provider == "" {
		// An agent's command may be as quiet as it likes, but may not ask for a password unheard.
		if verdict.State != api.AgentWaiting {
			verdict = attention.Verdict{Attention: api.AttentionNone}
		}
		n.tellAgent(e, w, link, ended(w.told), false)
	} else {
		n.tellAgent(e, w, link, resident(state.Session.Agent, c, provider, process, verdict), true)
	}
	n.showAttention(e, w, verdict)
}

// watchOf starts watching a session if need be. One that had an agent under an earlier
// node goes on from what that node knew.
func (n *Node) watchOf(id string, hasAgent bool) *watch {
	w := n.hooks.watches[id]
	if w != nil {
		return w
	}
	w = &watch{Tracker: attention.New(time.Now())}
	n.hooks.watches[id] = w
	if last, inherited := n.hooks.inherited[id]; inherited && hasAgent {
		w.inherited = last.event
		w.Hook(time.Now(), "", attention.Sign{State: last.state, Kind: api.EpisodeInput})
		if last.event == nil || last.event.Data.Attention == api.AttentionNone {
			w.Looked(time.Now().Add(time.Millisecond))
		}
	}
	delete(n.hooks.inherited, id)
	return w
}

// inheritance is what an earlier node knew of a session's agent.
type inheritance struct {
	state string
	// event is its last change of attention.
	event *api.Event
}

func (n *Node) inheritAttention(ctx context.Context, live []store.Session) {
	for _, row := range live {
		if row.Agent == nil || !row.Agent.Resident || row.Agent.State == api.AgentUnknown {
			continue
		}
		last := inheritance{state: row.Agent.State}
		// Without it, an episode only starts afresh.
		if events, _ := n.store.Events(ctx, api.EventsRequest{Type: api.EventAttention, Session: row.ID, Limit: 1}); len(events) > 0 {
			last.event = &events[0]
		}
		n.hooks.inherited[row.ID] = last
	}
}

// agentIn finds the outermost agent that has a session's terminal.
func (n *Node) agentIn(s api.Session) (api.Process, string) {
	for _, p := range s.Processes {
		if !p.Foreground {
			continue
		}
		if provider := agent.ProviderOf(p, n.settings().Agents); provider != "" && proctree.IDOf(p).Alive() {
			return p, provider
		}
	}
	return api.Process{}, ""
}

func (n *Node) takeGlance(w *watch, g holder.Glance, provider string, now time.Time) {
	last := w.glance
	if g.At <= last.At {
		return
	}
	if w.glance = g; last.At != 0 {
		if g.Inputs != last.Inputs {
			// The key came before whatever a hook has said since.
			w.Input(now.Add(g.InputAt - g.At))
		}
		if g.Looks != last.Looks {
			w.Looked(now)
		}
		if g.Output != last.Output {
			w.Output(now)
		}
	}
	var rules []attention.Rule
	if provider != "" {
		rules = slices.Concat(n.settings().Attention.RulesFor(provider), agent.Rules(provider))
	}
	w.Terminal(now, attention.Read(rules, attention.Terminal{Title: g.Title, Status: g.Status, Screen: g.Screen, Secret: g.Secret}))
	if last.At != 0 && g.Alerts != last.Alerts && provider != "" {
		w.Alert(now, g.Alert)
	}
}

// resident describes the agent that runs in a session, by its hooks if it has them.
func resident(known *api.Agent, c *conversation, provider string, process api.Process, verdict attention.Verdict) *api.Agent {
	a := api.Agent{Provider: provider, Source: api.EvidenceProcess}
	switch {
	case c != nil:
		a = *c.who.Agent
	case known != nil && known.Resident && known.Provider == provider:
		a = *known
	}
	if c == nil {
		if id := agent.Conversation(provider, proctree.Environ(process.PID), process.PID); id != "" {
			a.Session = &id
		}
	}
	if a.Resident, a.State, a.WaitingFor = true, verdict.State, ""; a.State == api.AgentWaiting {
		a.WaitingFor = verdict.Kind
	}
	return &a
}

// ended is an agent that has gone. Only a turn that was seen to end stays known.
func ended(a *api.Agent) *api.Agent {
	if a == nil || a.State == api.AgentDone {
		return a
	}
	gone := *a
	gone.State, gone.WaitingFor = api.AgentUnknown, ""
	return &gone
}

// tellAgent gives a session its agent. One with a holder records that itself.
func (n *Node) tellAgent(e *entry, w *watch, link *holder.Link, a *api.Agent, present bool) {
	changed := !reflect.DeepEqual(a, w.told)
	if a == nil || !changed && link == w.link && present == w.present {
		return
	}
	w.told, w.link, w.present = a, link, present
	if link != nil {
		link.Tell(holder.Directive{Agent: a, Watch: &present, Cwd: w.dir()})
	} else if changed {
		event := &api.Event{Time: now(), Type: api.EventAgentState, SessionID: new(e.id), Data: api.EventData{Agent: a}}
		n.alter(e.id, event, func(s *api.Session) { s.Agent = a })
	}
}

// dir is where the agent works, which its shell may not have said yet.
func (w *watch) dir() string {
	if !w.present || w.process.PID == 0 {
		return ""
	}
	return proctree.Cwd(w.process.PID)
}

func (n *Node) unwatch(e *entry, link *holder.Link) {
	if w := n.hooks.watches[e.id]; w != nil {
		n.tellAgent(e, w, link, ended(w.told), false)
		n.showAttention(e, w, attention.Verdict{Attention: api.AttentionNone})
		delete(n.hooks.watches, e.id)
	}
}

func newEpisode(kind string) *api.Episode {
	return &api.Episode{ID: strings.ToLower(rand.Text()[:10]), Kind: kind, Since: now()}
}

// showAttention turns a verdict into the session's episode.
func (n *Node) showAttention(e *entry, w *watch, v attention.Verdict) {
	before := w.verdict
	if w.verdict = v; v == before || v.Kind == "" && before.Kind == "" {
		return
	}
	waiting := func(v attention.Verdict) bool { return v.State == api.AgentWaiting }
	switch old := w.inherited; {
	case v.Kind == "":
		w.episode = nil
	case w.episode != nil && v.Serial == before.Serial && (v.Kind == before.Kind || waiting(v) && waiting(before)):
		w.episode = new(*w.episode)
	case old != nil && old.Data.Episode != "" && (old.Data.Kind == v.Kind || waiting(v)):
		// Its prompt may have changed while no node watched, so it gets another id, and only
		// the old one's age.
		w.episode = newEpisode(v.Kind)
		w.episode.Since, w.episode.Repeats = old.Time, old.Data.Attention == api.AttentionRequired
	default:
		w.episode = newEpisode(v.Kind)
	}
	if w.inherited = nil; w.episode != nil {
		w.episode.Kind, w.episode.Reason, w.episode.Read, w.episode.Question = v.Kind, v.Reason, v.Read, nil
		if v.Question != "" {
			w.episode.Question = &v.Question
		}
	}
	n.setAttention(e, v.Attention, w.episode)
}

func (n *Node) setAttention(e *entry, level string, episode *api.Episode) {
	n.mu.Lock()
	same := level == e.attention && episode != nil && e.episode != nil && episode.ID == e.episode.ID
	e.attention, e.episode = level, episode
	n.mu.Unlock()
	if n.Changed.Notify(); same {
		return
	}
	data := api.EventData{Attention: level}
	if episode != nil {
		data.Episode, data.Kind, data.Reason = episode.ID, episode.Kind, episode.Reason
	}
	n.writer.add(store.Change{Event: &api.Event{Time: now(), Type: api.EventAttention, SessionID: new(e.id), Data: data}}, nil)
}

// attendTo is attend for a caller that holds no lock.
func (n *Node) attendTo(id string, glance *holder.Glance) {
	n.hooks.mu.Lock()
	defer n.hooks.mu.Unlock()
	n.attend(id, glance)
}

// Flag says that a session needs a person, for as long as it lives.
func (n *Node) Flag(ctx context.Context, ref, reason string) error {
	t, err := n.resolveLive(ctx, ref)
	if err == nil {
		episode := newEpisode(api.EpisodeHeld)
		episode.Reason = reason
		n.setAttention(t.entry, api.AttentionRequired, episode)
	}
	return err
}

// stillWaiting checks an episode against the screen as it is now. It gives the count
// of inputs at which an answer is still to that prompt.
func (n *Node) stillWaiting(ctx context.Context, t target, episode string) (*int64, error) {
	glance, err := t.entry.holder.Glance(ctx)
	if err != nil {
		return nil, err
	}
	n.hooks.mu.Lock()
	defer n.hooks.mu.Unlock()
	n.attend(t.Session.ID, glance)
	if w := n.hooks.watches[t.Session.ID]; w == nil || w.episode == nil || w.episode.ID != episode {
		return nil, holder.ErrPromptGone()
	}
	return &glance.Inputs, nil
}
