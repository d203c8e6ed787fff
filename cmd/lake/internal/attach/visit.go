package attach

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/lake-terminal/lake/cmd/lake/internal/tui"
	"github.com/lake-terminal/lake/transport/api"
)

// visit is the time spent in one session. It drops the attachment's write errors,
// because the display meets the same failure and ends the visit.
type visit struct {
	*stay
	attachment api.Attachment
	display    *display
}

// ending is how a visit ended. The zero value is a detach.
type ending struct {
	next   *api.Session
	exit   *api.Outcome
	broken bool
}

func (v *visit) notify(text string) { _ = v.attachment.Notify(" " + text) }

func (v *visit) run(ctx context.Context) ending {
	for {
		var next *api.Session
		var err error
		select {
		case <-ctx.Done():
			return ending{}
		case <-v.keyboard.closed:
			return ending{}
		case v.terminal.Size = <-v.terminal.Resized:
			_ = v.attachment.Resize(v.terminal.Size)
		case update, open := <-v.display.updates:
			if !open || update.Ended != nil {
				return ending{exit: update.Ended, broken: !open}
			}
			next, err = v.find(ctx, update.Switch)
		case key := <-v.keyboard.commands:
			if key == "d" || key == "\x04" {
				return ending{}
			}
			if next, err = v.obey(ctx, key); next == nil {
				v.keyboard.sendTo(v.attachment)
			}
		}
		if next != nil {
			return ending{next: next}
		}
		if err != nil {
			v.notify("lake: " + err.Error())
		}
	}
}

// obey acts on the key after the prefix, and gives the session to go to, if any.
func (v *visit) obey(ctx context.Context, key string) (next *api.Session, err error) {
	switch key {
	case "s":
		v.aside(func() { next, err = v.pick(ctx) })
	case "[":
		v.aside(func() { err = v.page(ctx) })
	case "c":
		return v.create(ctx)
	case "l":
		return v.previous(ctx)
	case "n":
		return v.needy(ctx)
	case "\x1b":
	default:
		v.notify(fmt.Sprintf("%s then: d detach, s pick, l last, n needs you, c new, [ scrollback", v.Prefix))
	}
	return next, err
}

// aside lends the terminal to a view, and has the session painted again after.
func (v *visit) aside(show func()) {
	v.print(v.display.suspend())
	size := v.terminal.Size
	show()
	if v.terminal.Size != size {
		_ = v.attachment.Resize(v.terminal.Size)
	}
	_ = v.attachment.Pause(false)
}

func (v *visit) page(ctx context.Context) error {
	output, err := v.Service.Output(ctx, api.OutputRequest{Session: v.current.Ref, Raw: v.Pager == ""})
	if err != nil {
		return err
	}
	v.keyboard.sendToView()
	defer v.keyboard.sendTo(nil)
	if v.Pager != "" {
		return runPager(ctx, &v.terminal, v.Pager, output.Output)
	}
	tui.Page(ctx, &v.terminal, v.current.Label(), output.Output)
	return nil
}

func (v *visit) others(ctx context.Context) ([]api.Session, error) {
	sessions, err := v.liveSessions(ctx)
	return slices.DeleteFunc(sessions, func(s api.Session) bool { return s.Ref == v.current.Ref }), err
}

// previous is the session that this terminal came from, or else the other one
// that printed last.
func (v *visit) previous(ctx context.Context) (*api.Session, error) {
	sessions, err := v.others(ctx)
	if err != nil {
		return nil, err
	}
	if len(sessions) == 0 {
		return nil, errors.New("there is no other session")
	}
	if i := slices.IndexFunc(sessions, func(s api.Session) bool { return s.Ref == v.last }); i >= 0 {
		return &sessions[i], nil
	}
	active := func(s api.Session) time.Time {
		if s.LastOutputAt != nil {
			return *s.LastOutputAt
		}
		return s.CreatedAt
	}
	return new(slices.MaxFunc(sessions, func(a, b api.Session) int { return active(a).Compare(active(b)) })), nil
}

func (v *visit) needy(ctx context.Context) (*api.Session, error) {
	sessions, err := v.others(ctx)
	if err != nil {
		return nil, err
	}
	if inbox := api.Inbox(sessions); len(inbox) > 0 {
		return &inbox[0], nil
	}
	return nil, errors.New("no other session needs you")
}
