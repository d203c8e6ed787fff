package holder

import (
	"bytes"
	"context"
	"slices"
	"time"

	"github.com/lake-terminal/lake/pty/keys"
	"github.com/lake-terminal/lake/transport"
	"github.com/lake-terminal/lake/transport/api"
)

const (
	// pasteGap comes between text and its Enter. Programs that guess at pastes by
	// timing take an Enter that follows too closely for part of the text.
	pasteGap = 150 * time.Millisecond
	// escapeGap keeps an Escape and the next key from reading as Alt and that key.
	escapeGap = 60 * time.Millisecond
	// readWait is how long a program gets to read one part before the next comes.
	readWait = 2 * time.Second
	// promptWait is how long a send waits for a new shell's first prompt.
	promptWait = 1500 * time.Millisecond
)

// Send implements api.Terminals.
func (s *session) Send(ctx context.Context, req api.SendRequest) (api.Sent, error) {
	sent := api.Sent{SessionID: s.id}
	if len(req.Text) > api.MaxSendBytes {
		return sent, api.Errorf(api.CodeInvalid, "the text is over the limit of %d bytes. Pipe it to a command with --pipe --exec", api.MaxSendBytes)
	}
	pressed := make([]keys.Key, len(req.Keys))
	for i, name := range req.Keys {
		var err error
		if pressed[i], err = keys.Parse(name); err != nil {
			return sent, err
		}
	}
	if req.Enter {
		pressed = slices.Insert(pressed, 0, keys.Key{Rune: '\r'})
	}
	select {
	case s.sending <- struct{}{}:
		defer func() { <-s.sending }()
	case <-ctx.Done():
		return sent, ctx.Err()
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	s.awaitReader(ctx)
	if err := s.checkSend(req.Text); err != nil {
		return sent, err
	}
	if req.IfInputs != nil && *req.IfInputs != s.glances.inputs {
		return sent, ErrPromptGone()
	}
	// From here on the message is typed whole, even if its sender leaves.
	from := origin{transport.Caller(ctx).Who, req.Attribution}
	s.typeMessage(context.WithoutCancel(ctx), s.asPaste(req.Text, req.Paste), pressed, from)
	s.record(Record{Event: s.event(api.EventSessionInput, api.EventData{By: from.by, Agent: from.agent()})})
	s.changed.Broadcast()
	return sent, nil
}

// awaitReader gives whoever is about to read the terminal a moment to begin.
func (s *session) awaitReader(ctx context.Context) {
	s.awaitUpTo(ctx, promptWait-time.Since(s.started), func() bool {
		return s.ended() || s.prompt.phase != phaseStarting && s.execs.first == nil
	})
	s.awaitUpTo(ctx, promptWait, func() bool {
		p := &s.prompt
		between := p.phase == phaseBusy && p.Commands && s.commands.marked == nil && s.commands.last != nil && !s.typing.last.After(s.commands.last.began)
		return s.ended() || s.execs.triggered == nil && !between && (p.phase != phasePrompt || !p.Editor || !s.terminal.Discipline().Canonical)
	})
}

func (s *session) checkSend(text []byte) error {
	if s.ended() {
		return s.errEnded()
	}
	label := s.state.Session.Label()
	if s.input.size()+len(text) > maxInput {
		return api.Errorf(api.CodeBusy, "session %q is not reading what was sent before. See why with: lake %s --output", label, label)
	}
	d := s.terminal.Discipline()
	if !d.Canonical {
		return nil
	}
	held := len(s.typing.line.text)
	for line := range bytes.SplitSeq(bytes.ReplaceAll(text, []byte("\r"), []byte("\n")), []byte("\n")) {
		if held+len(line) > d.MaxLine {
			return api.Errorf(api.CodeInvalid,
				"a line of %d bytes would be cut at %d by the terminal of session %q, so nothing was sent. Send shorter lines, or use --pipe --exec",
				held+len(line), d.MaxLine, label)
		}
		held = 0
	}
	return nil
}

func (s *session) typeMessage(ctx context.Context, text []byte, pressed []keys.Key, from origin) {
	atPrompt := s.prompt.phase == phasePrompt
	// A shell, and a terminal that edits the line itself, never guess at pastes.
	paced := !atPrompt && !s.terminal.Discipline().Canonical
	if len(text) > 0 {
		s.typed(text, from)
		if paced && len(pressed) > 0 {
			s.pauseAfterRead(ctx, pasteGap)
		}
	}
	for i, key := range pressed {
		modes := s.screen.Modes()
		s.typed(key.Bytes(keys.Encoding{AppCursor: modes.AppCursor, Kitty: modes.KittyFlags != 0}), from)
		if key == (keys.Key{Rune: 0x1b}) && i+1 < len(pressed) {
			s.pauseAfterRead(ctx, escapeGap)
		}
	}
	s.recent.echo = text
	if paced && len(text) > 0 {
		s.pauseAfterRead(ctx, 0) // so that the next message is not read with this one's Enter
	}
}

// asPaste brackets text that has lines or tabs, if the program understands that.
func (s *session) asPaste(text []byte, always bool) []byte {
	const longText = 256
	if !s.screen.Modes().BracketedPaste || len(text) == 0 || !always && !bytes.ContainsAny(text, "\r\n\t") && len(text) < longText {
		return text
	}
	for bytes.Contains(text, []byte(keys.PasteEnd)) {
		text = bytes.ReplaceAll(text, []byte(keys.PasteEnd), nil)
	}
	return slices.Concat([]byte(keys.PasteStart), text, []byte(keys.PasteEnd))
}

// pauseAfterRead waits for the program to take what was typed, and then for gap.
func (s *session) pauseAfterRead(ctx context.Context, gap time.Duration) {
	deadline := time.Now().Add(readWait)
	_ = s.await(ctx, func() (bool, time.Duration) {
		return s.ended() || time.Now().After(deadline) || !s.input.pending() && s.terminal.Unread() == 0, pollWait / 4
	})
	s.awaitUpTo(ctx, gap, s.ended)
}
