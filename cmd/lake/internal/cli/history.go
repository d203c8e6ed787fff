package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/lake-terminal/lake/cmd/lake/internal/tui"
	"github.com/lake-terminal/lake/hub/lake/wiring"
	"github.com/lake-terminal/lake/transport/api"
)

func (a *app) history(ctx context.Context) error {
	line := &a.line
	limit, badLimit := line.count("--limit", api.MaxLimit)
	since, badSince := line.since()
	if err := cmp.Or(badLimit, badSince); err != nil {
		return err
	}
	commands, err := a.service.History(ctx, api.HistoryRequest{
		Session: line.options["--session"], Provider: line.options["--provider"], Search: line.options["--search"],
		Failed: line.has("--failed"), Since: since, Limit: limit, Scope: a.scope(),
	})
	if err == nil {
		defer a.mentionAbsent(ctx)
	}
	return show(a, commands, err, func(commands []api.Command) error {
		t := table{header: []string{"STARTED", "SESSION", "AGENT", "EXIT", "TOOK", "DIRECTORY", "COMMAND"}, toned: 3}
		label := a.labels(ctx)
		for _, c := range commands {
			exit, took := tui.Outcome(c)
			tone := tonePlain
			switch {
			case c.State == api.CommandRunning:
				tone = toneGood
			case c.ExitCode != nil && *c.ExitCode != 0:
				tone = toneBad
			}
			t.add(tone, tui.Clock(c.StartedAt), label(c.Host, c.SessionID), tui.Agent(c.Agent), exit, took, tui.Folder(c.Cwd, a.Home()), c.Text)
		}
		defer a.mentionLimit(len(commands))
		return a.printTable(t, "no commands match")
	})
}

func (a *app) mentionLimit(rows int) {
	if rows == api.DefaultLimit && !a.line.has("--limit") {
		a.say("that is the usual limit of %d. See more with --limit", rows)
	}
}

func (a *app) labels(ctx context.Context) func(host, id string) string {
	scope := a.scope()
	status, _ := a.service.Status(ctx, api.StatusRequest{LocalOnly: scope.LocalOnly || scope.Host != "" && wiring.IsLocal(scope.Host)}) // without it, ids serve
	return tui.Labels(status)
}

func (a *app) scope() api.Scope {
	return api.Scope{Host: a.line.options["--host"], LocalOnly: a.line.has("--local-only")}
}

func (a *app) events(ctx context.Context) error {
	options := a.line.options
	limit, err := a.line.count("--limit", api.MaxLimit)
	if err != nil {
		return err
	}
	events, err := a.service.Events(ctx, api.EventsRequest{Type: options["--type"], Session: options["--session"], After: options["--after"], Limit: limit, Scope: a.scope()})
	if err == nil {
		defer a.mentionAbsent(ctx)
	}
	return show(a, events, err, func(events []api.Event) error {
		t := table{header: []string{"TIME", "SESSION", "TYPE", "DETAILS"}}
		label := a.labels(ctx)
		for _, e := range events {
			t.add(tonePlain, tui.Clock(e.Time), label(e.Host, tui.Or(e.SessionID)), e.Type, tui.Details(e.Data))
		}
		defer a.mentionLimit(len(events))
		return a.printTable(t, "no events match")
	})
}

func (a *app) subscribe(ctx context.Context) error {
	options := a.line.options
	req := api.SubscribeRequest{Type: options["--type"], Session: options["--session"], After: options["--after"], Scope: a.scope()}
	err := a.service.Subscribe(a.untilInterrupted(ctx), req, func(event api.Event) error { return printJSON(a, event, "") })
	if errors.Is(err, context.Canceled) {
		return exitStatus(statusInterrupted)
	}
	return err
}

func (a *app) purge(ctx context.Context) error {
	result, err := a.service.Purge(ctx, api.None{})
	return show(a, result, err, func(r api.PurgeResult) error {
		return a.printf("removed %s, %s, %s, %s and %s\n", counted(r.Commands, "command"), counted(r.Events, "event"),
			counted(r.Sessions, "session"), counted(r.Processes, "process record"), counted(r.Outputs, "stored output"))
	})
}

func counted(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
