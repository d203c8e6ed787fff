package cli

import (
	"cmp"
	"context"
	"slices"

	"github.com/lake-terminal/lake/cmd/lake/internal/tui"
	"github.com/lake-terminal/lake/transport/api"
)

func (a *app) ref() api.SessionRef { return api.SessionRef{Session: a.line.session} }

func (a *app) rename(ctx context.Context) error {
	session, err := a.service.Rename(ctx, api.RenameRequest{Session: a.line.session, Name: a.line.options["--rename"]})
	return a.confirm(session, err, "session "+session.ID+" is now called %s")
}

func (a *app) stop(ctx context.Context) error {
	session, err := a.service.Stop(ctx, a.ref())
	return a.confirm(session, err, "stopped session %s")
}

func (a *app) kill(ctx context.Context) error {
	session, err := a.service.Kill(ctx, a.ref())
	return a.confirm(session, err, "killed session %s")
}

// confirm tells a person what was done to a session. A script hears nothing.
func (a *app) confirm(session api.Session, err error, format string) error {
	return show(a, session, err, func(s api.Session) error {
		if a.OutIsTerminal {
			a.say(format, s.Label())
		}
		return nil
	})
}

func (a *app) list(ctx context.Context) error {
	sessions, err := a.service.List(ctx, api.ListRequest{Host: a.line.options["--host"], All: a.line.has("--all")})
	sessions = slices.DeleteFunc(sessions, func(s api.Session) bool { return !tui.Matches(s, a.line.options["--search"]) })
	return show(a, sessions, err, a.printSessions)
}

func (a *app) status(ctx context.Context) error {
	req := api.StatusRequest{LocalOnly: a.line.has("--local-only")}
	// Programs ask for this often, and decoding it would take longer than all the rest.
	if a.node != nil && a.line.has("--json") && !a.OutIsTerminal {
		text, err := a.node.StatusJSON(ctx, req)
		if err == nil {
			_, err = a.Out.Write(append(text, '\n'))
		}
		return err
	}
	status, err := a.service.Status(ctx, req)
	return show(a, status, err, func(status api.Status) error {
		if err := cmp.Or(a.printHosts(status.Hosts), a.printf("\n")); err != nil {
			return err
		}
		return a.printSessions(status.Sessions)
	})
}

func (a *app) printSessions(sessions []api.Session) error {
	t := table{header: tui.SessionHeader(), toned: 2}
	tones := map[api.SessionState]tone{api.SessionRunning: toneGood, api.SessionExited: toneFaint, api.SessionLost: toneBad}
	var shelf, group string
	for _, s := range tui.Arrange(sessions) {
		if tui.Shelf(s) != shelf {
			shelf, group = tui.Shelf(s), ""
			t.before("\n" + a.paint(toneBold, shelf))
		}
		if tui.Group(s) != group {
			group = tui.Group(s)
			t.before(a.paint(toneFaint, "· "+tui.Safe(group)))
		}
		t.add(cmp.Or(attentionTone(s), tones[s.State]), tui.SessionRow(s, a.Home())...)
	}
	if a.line.has("--search") {
		return a.printTable(t, "no session matches")
	}
	return a.printTable(t, "no sessions. Start one with: lake")
}
