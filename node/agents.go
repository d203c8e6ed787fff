package node

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"strings"

	"github.com/lake-terminal/lake/transport/api"
)

// digest is a short, stable name for some ids.
func digest(bytes int, parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return fmt.Sprintf("%x", sum[:bytes])
}

// conversationKey tells conversations apart. One whose id is unknown goes by its
// process. It is "" when there is nothing to go by.
func conversationKey(who api.Attribution) string {
	switch {
	case who.Agent == nil:
		return ""
	case who.Agent.Session != nil:
		return digest(8, who.Agent.Provider, *who.Agent.Session)
	}
	return digest(8, who.Agent.Provider, fmt.Sprint(who.Process))
}

// Identify implements api.Agents.
func (n *Node) Identify(_ context.Context, who api.Attribution) (api.Attribution, error) {
	if who.Agent == nil {
		return n.inheritDriver(who), nil
	}
	if who.Agent.Source == api.EvidenceExplicit && who.Agent.Session != nil {
		return who, nil
	}
	n.hooks.mu.Lock()
	defer n.hooks.mu.Unlock()
	n.drainSpool()
	c, how := n.hooks.conversationOf(who)
	if c == nil || c.who.Agent.Session == nil {
		return who, nil
	}
	who.Agent.Session = c.who.Agent.Session
	who.Reason += "; a hook names its conversation"
	who.Evidence = append(who.Evidence, api.Evidence{
		Kind: api.EvidenceHook, Provider: who.Agent.Provider, ObservedAt: c.heard, Won: true, Detail: how + " in the conversation " + *who.Agent.Session,
	})
	return who, nil
}

// inheritDriver gives a process the agent of the command that it runs under, since
// a session holds none of that agent's variables.
func (n *Node) inheritDriver(who api.Attribution) api.Attribution {
	n.mu.Lock()
	defer n.mu.Unlock()
	if e := n.sessions[who.Inside]; e != nil && e.state.Driver != nil {
		who.Initiator, who.Agent = api.InitiatorAgent, e.state.Driver
		who.Reason = "it runs under a command that this agent started"
		who.Evidence = append(who.Evidence, api.Evidence{
			Kind: api.EvidenceProcess, Provider: who.Agent.Provider, ObservedAt: now(), Won: true,
			Detail: "session " + e.id + " is running that agent's command",
		})
	}
	return who
}

// Explain implements api.Agents.
func (n *Node) Explain(ctx context.Context, req api.ExplainRequest) (api.Explanation, error) {
	n.catchUp(ctx, drainWait)
	var result api.Explanation
	var found bool
	command, err := read(ctx, n, func() (command api.Command, err error) {
		command, found, err = n.store.Command(ctx, req.ID)
		return command, err
	})
	if err != nil {
		return result, err
	}
	id := command.ID
	result.SessionID, result.CommandID = command.SessionID, &command.ID
	result.Reason = "it was started at the session's terminal, and no agent was seen to send it"
	if !found {
		t, err := n.resolve(ctx, req.ID)
		if err != nil {
			return result, err
		}
		id, result.SessionID, result.CommandID = t.Session.ID, t.Session.ID, nil
	}
	if !found || command.Source == api.SourceExec {
		result.Reason = "its caller gave no evidence, as over SSH"
	}
	stored, err := read(ctx, n, func() (*api.Attribution, error) { return n.store.Attribution(ctx, id) })
	result.Attribution = *cmp.Or(stored, &api.Attribution{Initiator: api.InitiatorHuman, Reason: result.Reason})
	result.Evidence = append([]api.Evidence{}, result.Evidence...)
	return result, err
}

// ensureForAgent names the session that a conversation gets to itself.
func (n *Node) ensureForAgent(req *api.CreateRequest) (key string, err error) {
	if req.Attribution == nil || req.Attribution.Agent == nil {
		return "", api.Errorf(api.CodeInvalid, "no agent is calling, so there is no session of its own. Set LAKE_AGENT, or use: lake --ensure --name NAME")
	}
	key = conversationKey(*req.Attribution)
	provider := strings.Map(func(r rune) rune {
		if r >= 'a' && r <= 'z' || r >= '0' && r <= '9' {
			return r
		}
		return -1
	}, req.Attribution.Agent.Provider)
	req.Name = cmp.Or(provider[:min(len(provider), 20)], "agent") + "-" + key[:8]
	for _, t := range n.followedIf(func(e *entry) bool { return e.state.Key == key }) {
		if t.live() {
			req.Name = t.Session.Label() // it may have been renamed
		}
	}
	return key, nil
}
