package node

import (
	"cmp"
	"context"
	"os"
	"slices"
	"time"

	"github.com/lake-terminal/lake/node/agent"
	"github.com/lake-terminal/lake/pty/proctree"
	"github.com/lake-terminal/lake/transport/api"
)

// maxSubagents is how many a conversation keeps. Those whose turn has ended go first.
const maxSubagents = 64

// roster is who has been seen at work in a conversation.
type roster struct {
	// main has only what its hooks give. Its state is the session's.
	main      api.MapAgent
	subagents []api.MapAgent
	// incomplete is set if the conversation's start was missed, or sub-agents were dropped.
	incomplete bool
	usage      *api.Usage
}

func (r *roster) note(o api.Observation) {
	who := &r.main
	if o.Subagent != "" {
		i := slices.IndexFunc(r.subagents, func(a api.MapAgent) bool { return string(a.ID) == o.Subagent })
		if i < 0 {
			if len(r.subagents) == maxSubagents {
				oldest := max(slices.IndexFunc(r.subagents, func(a api.MapAgent) bool { return a.State == api.AgentDone }), 0)
				r.subagents, r.incomplete = slices.Delete(r.subagents, oldest, oldest+1), true
			}
			i, r.subagents = len(r.subagents), append(r.subagents, api.MapAgent{ID: api.Optional(o.Subagent)})
		}
		who = &r.subagents[i]
	}
	who.ObservedAt = &o.Time
	who.Type, who.Model = cmp.Or(api.Optional(o.SubagentType), who.Type), cmp.Or(api.Optional(o.Model), who.Model)
	who.Parent = cmp.Or(api.Optional(o.Parent), who.Parent)
	switch o.Kind {
	case api.ObservedStart:
		who.State, who.StartedAt, who.TurnEndAt = api.AgentWorking, &o.Time, nil
	case api.ObservedTurnEnd:
		who.State, who.TurnEndAt = api.AgentDone, &o.Time
	case api.ObservedWaiting:
		who.State = api.AgentWaiting
	case api.ObservedPrompt, api.ObservedWork:
		who.State, who.TurnEndAt = api.AgentWorking, nil
	default:
	}
}

// settle takes the main agent's list of the sub-agents that still run. Any other has
// stopped without a word, as after Esc.
func (r *roster) settle(running []string, at time.Time) {
	for i := range r.subagents {
		if a := &r.subagents[i]; a.State != api.AgentDone && !slices.Contains(running, string(a.ID)) {
			a.State, a.ObservedAt = api.AgentUnknown, &at
		}
	}
}

func (r *roster) subagentsAtWork() bool {
	return slices.ContainsFunc(r.subagents, func(a api.MapAgent) bool { return a.State == api.AgentWorking || a.State == api.AgentWaiting })
}

// Map implements api.Workspaces.
func (n *Node) Map(ctx context.Context, ref api.SessionRef) (api.AgentMap, error) {
	n.catchUp(ctx, flushWait)
	t, err := n.resolve(ctx, ref.Session)
	if err != nil {
		return api.AgentMap{}, err
	}
	s := n.viewNow(t.State)
	if s.Agent == nil || !s.Agent.Resident {
		return api.AgentMap{}, api.Errorf(api.CodeNotFound, "no agent has been seen in session %s. Start one with: lake --launch", s.Label())
	}
	conversation := *cmp.Or(s.Agent.Session, new(""))
	m := api.AgentMap{
		SessionID: s.ID, Coverage: api.CoverageUnavailable, Note: "no hook has been heard from, so sub-agents cannot be seen", Tasks: []api.MapTask{},
		Agents: []api.MapAgent{{ID: api.Optional(cmp.Or(conversation, "main")), Type: api.Optional(s.Agent.Provider), State: s.Agent.State, Coverage: api.CoverageUnknown}},
	}
	reported, env, signedOut := n.fillMap(&m, s)
	switch m.Usage = agent.Usage(s.Agent.Provider, env, conversation); {
	case signedOut:
		m.Usage = api.Usage{State: api.UsageSignedOut, Source: "its screen says so", Limits: []api.UsageLimit{}}
	case reported != nil && (s.State.Live() || m.Usage.State != api.UsageAvailable):
		m.Usage = *reported
	}
	return m, nil
}

// staleAfter is how old the last news of work, or of usage, may be.
const staleAfter = 5 * time.Minute

// fillMap adds what hooks have told. It gives the usage that was reported, and the
// environment in which the provider's own files are found.
func (n *Node) fillMap(m *api.AgentMap, s api.Session) (usage *api.Usage, env []string, signedOut bool) {
	n.hooks.mu.Lock()
	defer n.hooks.mu.Unlock()
	env = os.Environ()
	if w := n.hooks.watches[s.ID]; w != nil && w.process.PID != 0 {
		env, signedOut = append(env, proctree.Environ(w.process.PID)...), agent.SignedOut(s.Agent.Provider, w.glance.Screen)
	}
	c := n.hooks.conversations[conversationKey(api.Attribution{Agent: s.Agent})]
	if c == nil {
		if s.Agent.Source == api.EvidenceHook {
			m.Note = "the map is kept only until some minutes after its conversation"
		}
		return nil, env, signedOut
	}
	if c.usage != nil {
		if usage = new(*c.usage); c.ended || c.heard.Sub(*usage.ObservedAt) > staleAfter {
			usage.State = api.UsageStale
		}
	}
	if c.main.ObservedAt == nil && !c.incomplete {
		return usage, env, signedOut
	}

	main := c.main
	main.ID, main.Type, main.State = m.Agents[0].ID, m.Agents[0].Type, s.Agent.State
	m.Agents, m.Coverage, m.Note = withDescendants(main, c.subagents), api.CoverageObserved, ""
	for i := range m.Agents {
		a := &m.Agents[i]
		switch busy := a.State == api.AgentWorking || a.State == api.AgentWaiting; {
		case a.ObservedAt == nil, a.State == api.AgentUnknown, busy && c.ended:
			if a.Coverage = api.CoverageUnknown; i > 0 {
				a.State = api.AgentUnknown
			}
		case busy && time.Since(*a.ObservedAt) > staleAfter:
			a.Coverage = api.CoverageStale
		case a.StartedAt == nil:
			a.Coverage = api.CoveragePartial
		default:
			a.Coverage = api.CoverageObserved
		}
	}
	switch p := agent.Lookup(s.Agent.Provider); {
	case c.ended:
		m.Coverage, m.Note = api.CoverageStale, "the conversation has ended"
	case p == nil || !p.Subagents:
		m.Coverage, m.Note = api.CoveragePartial, "this provider's hooks do not tell sub-agents apart"
	case c.incomplete:
		m.Coverage, m.Note = api.CoveragePartial, "its start was not seen, or older sub-agents have been dropped"
	}
	rules, _ := n.Privacy.rules() // without rules, everything is masked
	for _, k := range c.calls {
		if k.background {
			m.Tasks = append(m.Tasks, api.MapTask{CommandID: k.ID, Text: rules.text(k.Text), State: k.State, ExitCode: k.ExitCode, StartedAt: k.StartedAt})
		}
	}
	m.Tasks = m.Tasks[max(len(m.Tasks)-maxSubagents, 0):]
	return usage, env, signedOut
}

// withDescendants puts each sub-agent after its parent. One whose parent is not known
// to be among those before it hangs from the main agent.
func withDescendants(main api.MapAgent, subagents []api.MapAgent) []api.MapAgent {
	tree := []api.MapAgent{main}
	for _, a := range subagents {
		parent := slices.IndexFunc(tree, func(other api.MapAgent) bool { return other.ID == a.Parent })
		if parent <= 0 {
			a.Parent, parent = main.ID, len(tree)-1
		}
		tree = slices.Insert(tree, parent+1, a)
	}
	return tree
}
