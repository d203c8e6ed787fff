package cli

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/lake-terminal/lake/cmd/lake/internal/console"
	"github.com/lake-terminal/lake/cmd/lake/internal/tui"
	"github.com/lake-terminal/lake/hub/lake/wiring"
	"github.com/lake-terminal/lake/transport/api"
)

const groupAttention = "attention"

func attentionFlags() []flag {
	return inGroup(groupAttention,
		flag{name: "--inbox", run: (*app).inbox, options: []string{"--count", "--local-only"}, help: "list what needs you on every host, oldest first"},
		flag{name: "--next", run: (*app).next, help: "attach to the first of those"},
		flag{name: "--read", run: (*app).mark, session: true, help: "say that you have seen its episode"},
		flag{name: "--map", run: (*app).agentMap, session: true, help: "show its agent, sub-agents, background tasks and usage"},
		flag{name: "--statusline", value: "[CMD...]", arity: maybeRest, run: (*app).statusLine, local: true, offline: true,
			help: "as Claude Code's status line: note its usage, and run your own"},
		flag{name: "--count", help: "just how many"},
		flag{name: "--if-waiting", value: "EPISODE", arity: oneValue, session: true, help: "send only if that prompt is still the one"},
	)
}

// inboxItem is the JSON of one row of the inbox.
type inboxItem struct {
	Episode   string     `json:"episode"`
	SessionID string     `json:"session_id"`
	Ref       string     `json:"ref"`
	Name      *string    `json:"name"`
	Host      string     `json:"host"`
	Stale     bool       `json:"stale"`
	Agent     *api.Agent `json:"agent"`
	Attention string     `json:"attention"`
	Kind      string     `json:"kind"`
	Reason    string     `json:"reason"`
	Question  *string    `json:"question"`
	Since     time.Time  `json:"since"`
	Read      bool       `json:"read"`
}

func (a *app) needy(ctx context.Context) ([]api.Session, error) {
	status, err := a.service.Status(ctx, api.StatusRequest{LocalOnly: a.line.has("--local-only")})
	return api.Inbox(status.Sessions), err
}

func (a *app) inbox(ctx context.Context) error {
	sessions, err := a.needy(ctx)
	if err == nil && a.line.has("--count") {
		return a.printf("%d\n", len(sessions))
	}
	items := []inboxItem{}
	for _, s := range sessions {
		e := s.Episode
		items = append(items, inboxItem{e.ID, s.ID, s.Ref, s.Name, s.Host, s.Stale, s.Agent, s.Attention, e.Kind, e.Reason, e.Question, e.Since, e.Read})
	}
	return show(a, items, err, func([]inboxItem) error {
		t := table{header: []string{"EPISODE", "SESSION", "AGENT", "ATTENTION", "FOR", "READ", "WHY"}, toned: 3}
		for _, s := range sessions {
			e := s.Episode
			t.add(attentionTone(s), e.ID, s.Label(), tui.Agent(s.Agent), s.Attention+map[bool]string{true: ", stale"}[s.Stale],
				tui.Span(max(time.Since(e.Since), time.Second)), map[bool]string{true: "read", false: "new"}[e.Read], e.Reason)
			if e.Question != nil {
				t.quote(*e.Question)
			}
		}
		return a.printTable(t, "nothing needs you")
	})
}

func attentionTone(s api.Session) tone {
	return map[string]tone{api.AttentionIdle: toneWarn, api.AttentionRequired: toneBad}[s.Attention]
}

func (a *app) next(ctx context.Context) error {
	sessions, err := a.needy(ctx)
	if err != nil {
		return err
	}
	open := slices.DeleteFunc(slices.Clone(sessions), func(s api.Session) bool { return !s.Reconnectable || s.Stale })
	switch {
	case len(sessions) == 0:
		return errors.New("nothing needs you. See what runs with: lake --status")
	case len(open) == 0:
		return errors.New("what needs you cannot be attached to from here. See it with: lake --inbox")
	case a.line.has("--json"):
		return printJSON(a, open[0], "  ")
	}
	return a.attach(ctx, &open[0], false)
}

func (a *app) mark(ctx context.Context) error {
	req := api.MarkRequest{Session: a.line.session, Read: a.line.has("--read")}
	if !req.Read {
		req.Archived = new(a.line.has("--archive"))
	}
	session, err := a.service.Mark(ctx, req)
	return a.confirm(session, err, "session %s is "+map[string]string{"--read": "read", "--archive": "archived", "--unarchive": "no longer archived"}[a.line.action.name])
}

func (a *app) agentMap(ctx context.Context) error {
	m, err := a.service.Map(ctx, a.ref())
	return show(a, m, err, func(m api.AgentMap) error { return a.printf("%s\n", strings.Join(tui.MapLines(m), "\n")) })
}

// statusLine runs the user's own command whatever becomes of Lake's part.
func (a *app) statusLine(ctx context.Context) error {
	const most = 1 << 20
	payload, _ := io.ReadAll(io.LimitReader(a.In, most)) // the command gets as much as came
	noted := make(chan struct{})
	go func() {
		defer close(noted)
		harmlessly(&app{Console: &console.Console{Err: io.Discard}}, func() error {
			return wiring.ReportHook(ctx, wiring.Options{}, "claude", bytes.NewReader(payload), func() {})
		})
	}()
	defer func() { <-noted }()
	if len(a.line.rest) == 0 {
		return nil
	}
	args := argumentsOf(command(a.line.rest))
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = bytes.NewReader(payload), os.Stdout, os.Stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		return err
	}
	return exitStatus(console.Status(cmd.ProcessState))
}
