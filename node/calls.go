package node

import (
	"cmp"
	"slices"
	"time"

	"github.com/lake-terminal/lake/node/agent"
	"github.com/lake-terminal/lake/pty/proctree"
	"github.com/lake-terminal/lake/transport/api"
)

const (
	// recentCalls is how many finished calls are known without asking the database.
	recentCalls = 256
	// lookUpWait is how long a finished call's exit code may take to be written.
	lookUpWait = 2 * time.Second
	// startWait is how long a call may take to show as a process.
	startWait = 3 * time.Second
)

// call is one use of an agent's shell tool. News of it may be repeated, late or
// missing, so its row only ever moves towards what is better known.
type call struct {
	api.Command
	subagent   string
	background bool
	// since is the start time of the hook that announced it. Its processes are later.
	since int64
	// transcript and providerID find its exit code, where the hook does not tell.
	transcript, providerID string
	// over is when it was said to have finished, while its exit code is awaited.
	over time.Time
	// stamp is that of the news which ended it, where calls have no ids.
	stamp string
}

func (n *Node) applyCall(c *conversation, o api.Observation, news api.ShellCall) {
	k := n.findCall(c, o, news)
	if k == nil {
		return
	}
	k.transcript, k.providerID = cmp.Or(o.Transcript, k.transcript), news.ID
	running := k.State == api.CommandRunning
	if news.Phase != api.CallStarted {
		k.stamp = news.Stamp
	}
	switch news.Phase {
	case api.CallStarted:
	case api.CallBackground:
		k.background = true
	case api.CallAbandoned:
		if running && k.background == news.Background {
			n.finishCall(&k.Command, api.CommandUnknown, nil, o.Time)
		}
	case api.CallFinished:
		if k.State == api.CommandFinished && (k.ExitCode != nil || news.ExitCode == nil) {
			return
		}
		if news.DurationMS != nil {
			k.StartedAt = o.Time.Add(-time.Duration(*news.DurationMS) * time.Millisecond)
		}
		if news.ExitCode == nil && k.transcript != "" && running {
			k.over = o.Time
		} else if k.over = (time.Time{}); news.ExitCode == nil {
			n.finishCall(&k.Command, api.CommandFinished, k.lookUp(), o.Time)
		} else {
			n.finishCall(&k.Command, api.CommandFinished, news.ExitCode, o.Time)
		}
	}
	if c.ended && k.State == api.CommandRunning {
		n.closeCalls(c, o.Time, func(other *call) bool { return other == k })
	}
}

// findCall gives the call that the news is of, starting it if it is new. It gives
// nil for news of an unknown call that does not say what the command was.
func (n *Node) findCall(c *conversation, o api.Observation, news api.ShellCall) *call {
	key := conversationKey(o.Attribution)
	id := "call-" + digest(6, key, news.ID)
	if news.ID == "" {
		id = "call-" + digest(6, key, news.Text, cmp.Or(news.Stamp, o.Time.String()))
	}
	matches := []func(*call) bool{func(k *call) bool { return k.ID == id }}
	switch same := func(k *call) bool { return k.Text == news.Text }; {
	case news.ID != "":
	case news.Phase == api.CallStarted:
		// Its end may have come first.
		matches = append(matches, func(k *call) bool { return same(k) && k.since == 0 && k.stamp > news.Stamp && k.claim(o) })
	default:
		matches = append(matches,
			func(k *call) bool { return same(k) && k.stamp == news.Stamp && k.stamp != "" },
			func(k *call) bool { return same(k) && k.State == api.CommandRunning && !k.background },
			func(k *call) bool { return same(k) && k.State == api.CommandUnknown && k.stamp == "" })
	}
	for _, match := range matches {
		if i := slices.IndexFunc(c.calls, match); i >= 0 {
			return c.calls[i]
		}
	}

	k := &call{subagent: o.Subagent}
	stored, found, _ := n.store.Command(n.ctx, id) // if this fails, the row is written afresh
	switch {
	case found:
		k.Command = stored
	case news.Text == "":
		return nil
	default:
		k.Command = api.Command{
			ID: id, SessionID: c.sessionID, Text: news.Text, Cwd: o.Cwd, StartedAt: o.Time,
			Source: api.SourceHook, Agent: o.Attribution.Agent,
		}
		if news.Phase == api.CallStarted {
			k.claim(o)
		}
		n.startCall(&k.Command, o.Attribution)
	}
	if i := slices.IndexFunc(c.calls, func(k *call) bool { return k.State != api.CommandRunning }); i >= 0 && len(c.calls) > recentCalls {
		c.calls = slices.Delete(c.calls, i, i+1)
	}
	c.calls = append(c.calls, k)
	return k
}

// claim notes the hook that announced the call.
func (k *call) claim(o api.Observation) bool {
	k.since = o.Observer.Start
	return true
}

func (k *call) lookUp() *int {
	if k.transcript == "" {
		return nil
	}
	return agent.LookUpExitCode(k.transcript, k.providerID)
}

// lookUpExitCodes finishes the calls that were only waiting for theirs.
func (n *Node) lookUpExitCodes(c *conversation, at time.Time) {
	for _, k := range c.calls {
		if k.State != api.CommandRunning || k.over.IsZero() {
			continue
		}
		if code := k.lookUp(); code != nil || at.Sub(k.over) > lookUpWait {
			n.finishCall(&k.Command, api.CommandFinished, code, k.over)
		}
	}
}

// lookUpAgain gives a last chance to the exit codes that were not written in time.
func (n *Node) lookUpAgain(c *conversation) {
	for _, k := range c.calls {
		if k.State == api.CommandRunning || k.ExitCode != nil {
			continue
		}
		if code := k.lookUp(); code != nil {
			n.finishCall(&k.Command, api.CommandFinished, code, cmp.Or(k.over, now()))
		}
		k.transcript = ""
	}
}

// closeCalls ends open calls of which no more is expected.
func (n *Node) closeCalls(c *conversation, at time.Time, which func(*call) bool) {
	for _, k := range c.calls {
		if k.State != api.CommandRunning || !which(k) {
			continue
		}
		if code := k.lookUp(); code != nil || !k.over.IsZero() {
			n.finishCall(&k.Command, api.CommandFinished, code, cmp.Or(k.over, at))
		} else {
			n.finishCall(&k.Command, api.CommandUnknown, nil, at)
		}
	}
}

// closeVanishedCalls ends those for which the agent has no process. One that only
// waits for permission is among them, and gets its result when that comes.
func (n *Node) closeVanishedCalls(c *conversation, at time.Time) {
	due := func(k *call) bool {
		return k.State == api.CommandRunning && k.over.IsZero() && at.Sub(k.StartedAt) > startWait
	}
	if c.who.Process.PID == 0 || !slices.ContainsFunc(c.calls, due) {
		return
	}
	latest := int64(-1)
	for _, p := range (proctree.Tree{Roots: []proctree.ID{proctree.ID(c.who.Process)}, Spared: ownProcesses()}).Processes() {
		if p.PID != c.who.Process.PID {
			latest = max(latest, p.Start)
		}
	}
	n.closeCalls(c, at, func(k *call) bool { return due(k) && latest < k.since })
}
