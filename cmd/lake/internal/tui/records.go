package tui

import (
	"strings"
	"time"

	"github.com/lake-terminal/lake/transport/api"
)

// Clock is a time of day, with its date unless that is today.
func Clock(at time.Time) string {
	at = at.Local()
	if at.Format(time.DateOnly) == time.Now().Format(time.DateOnly) {
		return at.Format(time.TimeOnly)
	}
	return at.Format("2006-01-02 15:04")
}

// Outcome gives a command's exit code or state, and how long it has taken.
func Outcome(c api.Command) (exit, took string) {
	switch {
	case c.FinishedAt != nil:
		return Or(c.ExitCode), Span(c.FinishedAt.Sub(c.StartedAt))
	case c.State == api.CommandRunning:
		return "running", Span(time.Since(c.StartedAt))
	}
	return Or(c.ExitCode), "-"
}

// Labels gives live sessions their names. Any other keeps its id, since its name
// may since have passed to another.
func Labels(status api.Status) func(host, id string) string {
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
		if name, known := names[id]; known {
			return name
		}
		return id
	}
}

// Details sums up an event's data.
func Details(d api.EventData) string {
	var parts []string
	if d.Outcome != nil {
		parts = append(parts, "exit "+Or(d.ExitCode))
	}
	if d.Agent != nil {
		parts = append(parts, strings.TrimSuffix(Agent(d.Agent)+" "+d.Agent.State, " "+api.AgentUnknown))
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
