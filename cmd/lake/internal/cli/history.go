package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/lake-terminal/lake/cmd/lake/internal/tui"
	"github.com/lake-terminal/lake/hub/lake"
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
			exit, took, tone := tui.Or(c.ExitCode), "-", tonePlain
			switch {
			case c.State == api.CommandRunning:
				exit, took, tone = "running", tui.Span(time.Since(c.StartedAt)), toneGood
			case c.ExitCode != nil && *c.ExitCode != 0:
				tone = toneBad
			}
			if c.FinishedAt != nil {
				took = tui.Span(c.FinishedAt.Sub(c.StartedAt))
			}
			t.add(tone, clock(c.StartedAt), label(c.Host, c.SessionID), tui.Agent(c.Agent), exit, took, tui.Folder(c.Cwd, a.Getenv("HOME")), c.Text)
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

// labels gives live sessions their names. Any other keeps its id, since its name
// may since have passed to another.
func (a *app) labels(ctx context.Context) func(host, id string) string {
	scope := a.scope()
	status, _ := a.service.Status(ctx, api.StatusRequest{LocalOnly: scope.LocalOnly || scope.Host != "" && lake.IsLocal(scope.Host)}) // without it, ids serve
	names := map[string]string{}
	for _, s := range status.Sessions {
		if s.State.Live() {
			names[s.Ref] = s.Label()
		}
	}
	return func(host, id string) string {
		if len(status.Hosts) == 0 || host != status.Hosts[0].Name {
			id = api.JoinRef(host, id)
		}
		return cmp.Or(names[id], id)
	}
}

func (a *app) scope() api.Scope {
	return api.Scope{Host: a.line.options["--host"], LocalOnly: a.line.has("--local-only")}
}

// clock is a time of day, with its date unless that is today.
func clock(at time.Time) string {
	at = at.Local()
	if at.Format(time.DateOnly) == time.Now().Format(time.DateOnly) {
		return at.Format(time.TimeOnly)
	}
	return at.Format("2006-01-02 15:04")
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
			t.add(tonePlain, clock(e.Time), label(e.Host, tui.Or(e.SessionID)), e.Type, details(e.Data))
		}
		defer a.mentionLimit(len(events))
		return a.printTable(t, "no events match")
	})
}

func details(d api.EventData) string {
	var parts []string
	if d.Outcome != nil {
		parts = append(parts, "exit "+tui.Or(d.ExitCode))
	}
	if d.Agent != nil {
		parts = append(parts, strings.TrimSuffix(tui.Agent(d.Agent)+" "+d.Agent.State, " "+api.AgentUnknown))
	}
	if d.By != "" {
		d.By = "by " + d.By
	}
	for _, part := range []string{d.Name, d.Attention, d.Reason, d.Fingerprint, d.Address, d.Path, d.By, d.Text} {
		if part != "" {
			parts = append(parts, part)
		}
	}
	return strings.Join(parts, "  ")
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
