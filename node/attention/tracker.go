// Package attention works out an agent's state, and whether it needs a person. Hooks,
// the terminal and silence each go stale alone, so it weighs all three. It reads no
// clock and no file: its caller tells it what has happened, and when.
//
// It is not part of Lake's Go API.
package attention

import (
	"cmp"
	"strings"
	"time"
	"unicode"

	"github.com/lake-terminal/lake/transport/api"
)

// Sign is what a hook or a terminal says of an agent.
type Sign struct {
	// State is one of an agent's, or "" for nothing. From a terminal, done means only
	// that it shows no work.
	State string
	// Kind is that of the episode, and Question its question, when it is waiting.
	Kind, Question string
}

// dated is a sign, and when it began.
type dated struct {
	Sign
	at time.Time
}

const (
	// redrawWait is how long a terminal gets to show what a key has done, and how long
	// it may show no work between working and asking.
	redrawWait = 600 * time.Millisecond
	// ownDoing is how soon after a key a bell, or the end of a turn, is that key's doing.
	ownDoing = 2 * time.Second
)

// Tracker follows one session.
type Tracker struct {
	hook, terminal dated
	// asked is a hook's or a notification's word that the agent waits, until that is
	// answered. The screen's word needs no keeping, since it lasts as long as the prompt.
	asked dated
	// askedBy is the sub-agent whose later news answers it.
	askedBy string
	// worked is set once the agent has been seen at work.
	worked bool
	// active is the last output or hook, typed the last input, and looked the last look.
	active, typed, looked time.Time
	// prompts rises whenever what is asked may have become another question.
	prompts int
}

// New starts following an agent.
func New(now time.Time) *Tracker { return &Tracker{active: now} }

// Hook takes a hook's word. Subagent is "" for the main agent.
func (t *Tracker) Hook(now time.Time, subagent string, sign Sign) {
	t.active = now
	switch {
	case sign.State == "":
	case sign.State != api.AgentWaiting:
		if subagent == t.askedBy {
			t.asked = dated{}
		}
		if t.worked = sign.State != api.AgentUnknown; subagent == "" {
			t.hook = dated{sign, now}
		}
	case sign.Question == "" && (t.asked.State != "" || t.terminal.State == api.AgentWaiting):
		// It only repeats what is known.
	default:
		// A hook and a screen that come together are of one prompt.
		if t.asked.State != "" || t.terminal.State != api.AgentWaiting || now.Sub(t.terminal.at) > redrawWait {
			t.prompts++
		}
		t.asked, t.askedBy = dated{sign, now}, subagent
	}
}

// letters is a question without what a spinner or a clock would change.
func letters(question string) string {
	return strings.Map(func(r rune) rune { return map[bool]rune{true: r, false: -1}[unicode.IsLetter(r)] }, question)
}

// Terminal takes what the screen and the title show just now.
func (t *Tracker) Terminal(now time.Time, sign Sign) {
	was := t.terminal.Sign
	if sign.State == was.State && letters(sign.Question) == letters(was.Question) {
		return
	}
	// The prompt has left the screen, or work has begun again.
	if was.State == api.AgentWaiting && sign.State != api.AgentWaiting || was.State == api.AgentDone && sign.State == api.AgentWorking {
		if now.Sub(t.asked.at) > redrawWait || t.asked.at.Before(t.terminal.at) {
			t.asked = dated{}
		}
	}
	if was.State == api.AgentWaiting && now.Sub(t.asked.at) > redrawWait {
		t.prompts++
	}
	t.terminal, t.worked = dated{sign, now}, t.worked || sign.State == api.AgentWorking
}

// Alert takes a bell, or a notification with its text. Either counts only where
// nothing better tells the state, since a command's own output may ring too.
func (t *Tracker) Alert(now time.Time, text string) {
	better := t.terminal.State != "" || t.hook.State == api.AgentDone || t.hook.State != "" && text == ""
	if !better && t.asked.State == "" && now.Sub(t.typed) > ownDoing {
		t.asked, t.askedBy = dated{Sign{api.AgentWaiting, api.EpisodeInput, text}, now}, ""
	}
}

// Output says that the program has printed.
func (t *Tracker) Output(now time.Time) { t.active = now }

// Input says that someone has typed, which ends any episode.
func (t *Tracker) Input(at time.Time) {
	if t.typed, t.looked = at, at; at.After(t.active) {
		t.active = at
	}
	// News of a key can come after that of the prompt which it led to.
	if !t.asked.at.After(at) {
		t.asked = dated{}
		t.prompts++
	}
}

// Looked says that someone has seen the session as it is now.
func (t *Tracker) Looked(now time.Time) { t.looked = now }

// Limits are how long silence takes to make a session idle, and then required.
type Limits struct{ IdleAfter, RequiredAfter time.Duration }

// Work is what else is known to be going on.
type Work struct {
	// Subagents is set while one is at work, and Command while a process of the agent's
	// shell tool is.
	Subagents, Command bool
	// Terminal is set if there is one, to which a person could be sent.
	Terminal bool
}

// Verdict is the state of an agent, and its need of a person.
type Verdict struct {
	State, Attention string
	// Kind is "" if there is no episode. Two verdicts are of one episode if they have
	// the same Kind and Serial.
	Kind             string
	Serial           int64
	Reason, Question string
	// Read is set if someone has looked since it began.
	Read bool
}

// Judge weighs all that is known.
func (t *Tracker) Judge(now time.Time, limits Limits, work Work) Verdict {
	if v, waiting := t.waiting(now); waiting {
		return v
	}
	latest := t.hook
	shown := t.terminal.State == api.AgentWorking || t.terminal.State == api.AgentDone && t.worked && now.Sub(t.terminal.at) >= redrawWait
	// A hook that has said done says it better than the screen that follows.
	if shown && t.terminal.at.After(t.hook.at) && t.terminal.State != t.hook.State {
		latest = t.terminal
	}
	state := cmp.Or(latest.State, api.AgentUnknown)
	if work.Subagents {
		state = api.AgentWorking
	}
	switch quiet := now.Sub(t.active); {
	case state == api.AgentDone:
		return t.done(now, latest, limits)
	case quiet < limits.IdleAfter, work.Command:
	case state == api.AgentUnknown && !t.worked && (t.terminal.State == api.AgentDone || !work.Terminal):
		// It has been given nothing to do yet.
	default:
		v := Verdict{
			State: api.AgentUnknown, Attention: api.AttentionIdle, Kind: api.EpisodeSilence, Serial: t.active.UnixNano(),
			Reason: "Agent idle - may have completed task", Read: t.looked.After(t.active.Add(limits.IdleAfter)),
		}
		if quiet >= limits.RequiredAfter {
			v.Attention, v.Reason = api.AttentionRequired, "Agent requires attention - check terminal"
		}
		return v
	}
	return Verdict{State: state, Attention: api.AttentionNone}
}

func (t *Tracker) waiting(now time.Time) (Verdict, bool) {
	prompt := t.asked
	if onScreen := t.terminal; onScreen.State == api.AgentWaiting {
		if prompt.State == "" && now.Sub(t.typed) < redrawWait && onScreen.at.Before(t.typed) {
			// It has been answered, or may have been, and has yet to show what follows.
			return Verdict{State: api.AgentWorking, Attention: api.AttentionNone}, true
		}
		if prompt.Question == "" {
			prompt = onScreen
		}
	}
	reason := map[string]string{api.EpisodePermission: "permission", api.EpisodePassword: "a password"}[prompt.Kind]
	return Verdict{
		State: api.AgentWaiting, Attention: api.AttentionRequired, Kind: prompt.Kind, Serial: int64(t.prompts),
		Reason: "Agent is waiting for " + cmp.Or(reason, "input"), Question: prompt.Question, Read: t.looked.After(prompt.at),
	}, prompt.State != ""
}

func (t *Tracker) done(now time.Time, end dated, limits Limits) Verdict {
	v := Verdict{State: api.AgentDone, Attention: api.AttentionNone}
	// Only the screen tells of a turn that Esc has ended, and whoever pressed that knows.
	if t.looked.After(end.at) || end == t.terminal && end.at.Sub(t.typed) < ownDoing && t.hook.State != "" {
		return v
	}
	v.Attention, v.Kind, v.Serial, v.Reason = api.AttentionIdle, api.EpisodeDone, end.at.UnixNano(), "Agent has finished its turn"
	if now.Sub(end.at) >= limits.RequiredAfter {
		v.Attention = api.AttentionRequired
	}
	return v
}
