package node

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/lake-terminal/lake/node/attention"
	"github.com/lake-terminal/lake/store"
	"github.com/lake-terminal/lake/transport/api"
)

const (
	// forgetAfter is how long an ended conversation is kept, for news that comes late.
	forgetAfter = 10 * time.Minute
	// recentTools is how many tool calls an MCP call can be matched with.
	recentTools = 64
)

// hooks is what agents' hooks have told the node. Its lock comes before the node's.
type hooks struct {
	mu            sync.Mutex
	conversations map[string]*conversation
	// watches and inherited are by session.
	watches   map[string]*watch
	inherited map[string]inheritance
	// spooled are the spool's files that are on their way to the database.
	spooled sync.Map
}

// conversation is one of an agent's, and the session that stands for it.
type conversation struct {
	who       api.Attribution
	bootID    string
	sessionID string
	heard     time.Time
	// begun is set once it has had a turn.
	begun, ended bool
	tools        []string
	calls        []*call
	roster
}

// residentOf gives the conversation that a session is the place of: of those in it, the
// outermost agent's, and of that agent's the last heard.
func (h *hooks) residentOf(sessionID string) (found *conversation) {
	for _, c := range h.conversations {
		if c.sessionID == sessionID && !c.ended &&
			(found == nil || cmp.Or(cmp.Compare(c.who.Process.Start, found.who.Process.Start), found.heard.Compare(c.heard)) < 0) {
			found = c
		}
	}
	return found
}

// commandAtWork reports whether the agent is waiting for a command of its own.
func (c *conversation) commandAtWork() bool {
	return slices.ContainsFunc(c.calls, func(k *call) bool { return k.State == api.CommandRunning && !k.background })
}

// conversationOf finds the one that a caller is in, and says how.
func (h *hooks) conversationOf(who api.Attribution) (found *conversation, how string) {
	var sameProcess []*conversation
	for _, c := range h.conversations {
		switch {
		case c.who.Agent.Provider != who.Agent.Provider:
		case who.CallID != "" && slices.Contains(c.tools, who.CallID) && (found == nil || c.heard.After(found.heard)):
			found = c
		case !c.ended && !who.Shared && who.Process.PID != 0 && c.who.Process == who.Process:
			sameProcess = append(sameProcess, c)
		}
	}
	switch named := h.conversations[conversationKey(who)]; {
	case named != nil && !named.ended && (found == nil || slices.Contains(named.tools, who.CallID)):
		return nil, "" // what the caller said of itself stands
	case found != nil:
		return found, "a hook announced the call " + who.CallID
	case len(sameProcess) == 1 && (who.Agent.Session == nil || named != nil):
		return sameProcess[0], "the same process's hooks are"
	}
	return nil, ""
}

func (n *Node) observe(o api.Observation) {
	switch o.Time = o.Time.Truncate(time.Millisecond); o.Kind {
	case api.ObservedRun:
		n.observeRun(o)
		return
	case api.ObservedShell:
		n.observeShell(o)
		return
	}
	c := n.conversationFor(o)
	if c == nil {
		return
	}
	if o.Kind == api.ObservedUsage || o.Subagent != "" || o.Running != nil {
		defer n.Changed.Notify() // no event tells of these, and a dashboard may show the map
	}
	if o.Kind == api.ObservedUsage {
		if c.usage = o.Usage; c.usage != nil {
			c.usage.ObservedAt = &o.Time
		}
		return
	}
	c.heard = o.Time
	if c.note(o); o.Running != nil {
		c.settle(*o.Running, o.Time)
	}
	if id := o.Attribution.CallID; id != "" && !slices.Contains(c.tools, id) {
		c.tools = append(c.tools[max(len(c.tools)-recentTools+1, 0):], id)
	}
	for _, news := range o.Calls {
		n.applyCall(c, o, news)
	}
	switch o.Kind {
	case api.ObservedPrompt, api.ObservedTurnEnd:
		// Esc tells a hook nothing, so what is still open at a turn's edge was cut short.
		n.closeCalls(c, o.Time, func(k *call) bool { return k.subagent == o.Subagent && !k.background && k.transcript == "" })
		n.lookUpAgain(c)
	case api.ObservedEnd:
		n.endConversation(c, o.Time)
	default:
	}
	n.lookUpExitCodes(c, o.Time)
	n.showState(c, o)
}

func (n *Node) conversationFor(o api.Observation) *conversation {
	key := conversationKey(o.Attribution)
	if key == "" {
		return nil
	}
	c := n.hooks.conversations[key]
	switch {
	case c == nil && o.Kind == api.ObservedEnd, c == nil && o.Kind == api.ObservedUsage && o.Attribution.Inside == "":
		return nil
	case c == nil:
	case !c.ended && (c.who.Process == o.Attribution.Process || !n.gone(c.bootID, c.who.Process)):
		return c
	case !c.ended:
		n.endConversation(c, o.Time)
	case o.Kind != api.ObservedStart && o.Kind != api.ObservedPrompt && (c.who.Process == o.Attribution.Process || o.Kind == api.ObservedEnd):
		return c // late news
	}
	c = &conversation{who: o.Attribution, bootID: o.BootID, sessionID: o.Attribution.Inside, heard: o.Time}
	c.incomplete = o.Kind != api.ObservedStart && o.Kind != api.ObservedUsage
	if old := n.hooks.conversations[key]; old != nil {
		c.calls = old.calls
	}
	n.hooks.conversations[key] = c
	n.mu.Lock()
	inside := n.sessions[c.sessionID] != nil
	n.mu.Unlock()
	if !inside {
		c.sessionID = newID()
		o.Attribution.Agent = new(*o.Attribution.Agent)
		o.Attribution.Agent.Resident = true
		n.startObserved(c.sessionID, api.BackendHook, o, o.Attribution.Process)
	}
	return c
}

func (n *Node) endConversation(c *conversation, at time.Time) {
	if c.ended {
		return
	}
	n.lookUpAgain(c)
	n.closeCalls(c, at, func(*call) bool { return true })
	c.ended = true
	n.attend(c.sessionID, nil)
	n.endObserved(c.sessionID, at, nil)
}

// showState brings the session up to date with its conversation.
func (n *Node) showState(c *conversation, o api.Observation) {
	if c == n.hooks.residentOf(c.sessionID) {
		sign := attention.Sign{State: map[api.ObservationKind]string{
			api.ObservedPrompt: api.AgentWorking, api.ObservedWork: api.AgentWorking, api.ObservedWaiting: api.AgentWaiting, api.ObservedTurnEnd: api.AgentDone,
		}[o.Kind], Kind: api.EpisodePermission, Question: o.Question}
		// A start may also come in the middle of a conversation, as when it is compacted.
		if c.begun = c.begun || sign.State != ""; o.Kind == api.ObservedStart && !c.begun {
			sign.State = api.AgentUnknown
		}
		n.watchOf(c.sessionID, true).Hook(time.Now(), o.Subagent, sign)
		n.attend(c.sessionID, nil)
	}
	n.showCommand(c)
}

// showCommand makes a hook session's state that of its latest open call.
func (n *Node) showCommand(c *conversation) {
	n.mu.Lock()
	defer n.mu.Unlock()
	e := n.sessions[c.sessionID]
	if e == nil || !observed(e.state.Session) || !e.state.Session.State.Live() {
		return
	}
	s := &e.state.Session
	s.State, s.Command = api.SessionIdle, nil
	for _, k := range c.calls {
		if k.State == api.CommandRunning {
			s.State, s.Command = api.SessionRunning, new(k.Text)
		}
	}
}

func (n *Node) inspectConversations() {
	for key, c := range n.hooks.conversations {
		switch at := now(); {
		case c.ended && at.Sub(c.heard) > forgetAfter:
			delete(n.hooks.conversations, key)
		case c.ended:
		case n.gone(c.bootID, c.who.Process):
			n.endConversation(c, at)
		default:
			n.lookUpExitCodes(c, at)
			n.closeVanishedCalls(c, at)
			n.showCommand(c)
		}
	}
}

// recall rebuilds the conversations that were under way when the last node left.
func (n *Node) recall(ctx context.Context, live []store.Session) error {
	restore := func(id, sessionID, bootID string) (*conversation, error) {
		who, err := read(ctx, n, func() (*api.Attribution, error) { return n.store.Attribution(ctx, id) })
		if who == nil || who.Agent == nil {
			return nil, err
		}
		key := conversationKey(*who)
		if n.hooks.conversations[key] == nil {
			n.hooks.conversations[key] = &conversation{who: *who, bootID: bootID, sessionID: sessionID, heard: now(), roster: roster{incomplete: true}}
		}
		return n.hooks.conversations[key], nil
	}
	for _, row := range live {
		if row.Backend != api.BackendHook {
			continue
		}
		if _, err := restore(row.ID, row.ID, row.BootID); err != nil {
			return err
		}
	}
	running, err := read(ctx, n, func() ([]api.Command, error) { return n.store.RunningCommands(ctx, api.SourceHook) })
	for _, command := range running {
		c, err := restore(command.ID, command.SessionID, n.bootID)
		if err != nil {
			return err
		}
		if c != nil {
			c.calls = append(c.calls, &call{Command: command})
		}
	}
	return err
}
