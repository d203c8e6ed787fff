package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/lake-terminal/lake/cmd/lake/internal/attach"
	"github.com/lake-terminal/lake/cmd/lake/internal/console"
	"github.com/lake-terminal/lake/cmd/lake/internal/tui"
	"github.com/lake-terminal/lake/node/config"
	"github.com/lake-terminal/lake/transport/api"
)

const groupLaunch = "launch"

func launchFlags() []flag {
	host := []string{"--host"}
	return inGroup(groupLaunch,
		flag{name: "--launch", value: "[[PROJECT] PROVIDER] [-- ARGS...]", arity: operands, run: (*app).launch, help: "start an agent, and attach to it",
			options: []string{"--branch", "--worktree", "--name", "--prompt", "--host", "--detach", "--no-setup", "--size"}},
		flag{name: "--providers", run: (*app).providers, options: host, help: "list the agents that are installed, and the default shell"},
		flag{name: "--projects", run: (*app).projects, options: host, help: "list the projects that Lake has seen or been given"},
		flag{name: "--project-add", value: "DIR", arity: oneValue, run: (*app).changeProject, options: host, help: "give Lake a project"},
		flag{name: "--project-remove", value: "PROJECT", arity: oneValue, run: (*app).changeProject, options: host, help: "forget one; its files stay"},
		flag{name: "--trust", value: "[PROJECT]", arity: operands, run: (*app).trustProject, options: host, help: "show a project's .lake/config.jsonc, and trust that text"},
		flag{name: "--branch", value: "BRANCH", arity: oneValue, help: "switch the main checkout to it first"},
		flag{name: "--worktree", value: "BRANCH", arity: oneValue, help: "work in that branch's own worktree, made if need be"},
		flag{name: "--prompt", value: "TEXT|-", arity: oneValue, help: "the agent's first prompt, or stdin"},
		flag{name: "--detach", help: "print the session's id, and do not attach"},
		flag{name: "--no-setup", help: "do not run the project's set-up command"},
	)
}

// place is where the caller is. A directory that has gone is none.
func (a *app) place() api.Place {
	place := api.Place{Host: a.line.options["--host"], Env: a.Env}
	if a.login == nil {
		place.Cwd, _ = os.Getwd()
	}
	return place
}

func (a *app) launch(ctx context.Context) error {
	req, err := a.launchRequest(ctx)
	if err == nil && req.Provider == "" {
		err = a.pickLaunch(ctx, &req)
	}
	if err != nil {
		return err
	}
	launched, err := a.service.Launch(ctx, req)
	if untrusted, ok := errors.AsType[*api.Error](err); ok && untrusted.Code == api.CodeUnconfirmed && a.interactive() && a.login == nil {
		if _, err = a.trust(ctx, untrusted.Detail); err == nil {
			launched, err = a.service.Launch(ctx, req)
		}
	}
	if err != nil {
		return err
	}
	for _, warning := range launched.Warnings {
		a.say("%s", warning)
		a.notice = "lake: " + warning
	}
	if a.interactive() && !a.line.has("--detach") {
		return a.attach(ctx, &launched.Session, false)
	}
	return show(a, launched, nil, func(l api.Launched) error { return a.printf("%s\n", l.Ref) })
}

func (a *app) launchRequest(ctx context.Context) (req api.LaunchRequest, err error) {
	line := &a.line
	req = api.LaunchRequest{
		Place: a.place(), Branch: line.options["--branch"], Worktree: line.options["--worktree"], Name: line.options["--name"],
		Prompt: line.options["--prompt"], Args: line.words, NoSetup: line.has("--no-setup"), Attribution: a.caller(ctx),
	}
	switch len(line.rest) {
	case 0:
	case 1:
		req.Provider = line.rest[0]
	case 2:
		req.Project, req.Provider = line.rest[0], line.rest[1]
	default:
		return req, usagef("--launch takes a project and a provider. Put -- before the agent's own arguments")
	}
	if a.login == nil {
		req.Umask = console.Umask()
	}
	if req.Size, err = a.size(); err == nil && req.Prompt == "-" {
		// One byte past the limit is enough to have it refused.
		text, failure := io.ReadAll(io.LimitReader(a.In, api.MaxPromptBytes+1))
		req.Prompt, err = string(text), failure
	}
	return req, err
}

func (a *app) pickLaunch(ctx context.Context, req *api.LaunchRequest) error {
	if !a.interactive() {
		return usagef("--launch needs a provider when there is no terminal. Write: lake --launch [PROJECT] claude")
	}
	return attach.Ask(ctx, a.Console, func(t *tui.Terminal) error {
		err := tui.PickLaunch(ctx, t, a.service, a.Home(), req)
		if errors.Is(err, tui.ErrLeft) {
			return exitStatus(statusInterrupted)
		}
		return err
	})
}

func (a *app) providers(ctx context.Context) error {
	found, err := a.service.Providers(ctx, a.place())
	return show(a, found, err, func(found api.Providers) error {
		t := table{header: []string{"PROVIDER", "NAME", "VERSION", "PATH"}}
		for _, p := range found.Providers {
			t.add(map[bool]tone{true: toneFaint, false: toneGood}[p.Path == ""], p.Name, p.Title, tui.Dash(string(p.Version)), cmp.Or(string(p.Path), "not installed"))
		}
		return a.printf("%s\nShell: %s\n", a.render(t), tui.Safe(tui.Dash(string(found.Shell))))
	})
}

func (a *app) projects(ctx context.Context) error {
	projects, err := a.service.Projects(ctx, a.place())
	return show(a, projects, err, a.printProjects)
}

func (a *app) printProjects(projects []api.Project) error {
	t := table{header: []string{"PROJECT", "SEEN", "CONFIG", "PATH"}}
	for _, p := range projects {
		trust := map[bool]string{true: "trusted", false: "not trusted"}[p.Trusted]
		if p.Digest == "" {
			trust = "-"
		}
		t.add(tonePlain, p.Name, tui.Clock(p.LastSeen), trust, p.Path)
	}
	return a.printTable(t, "no projects yet. Launch in one, or add it with: lake --project-add DIR")
}

func (a *app) changeProject(ctx context.Context) error {
	req := api.ProjectRequest{Place: a.place(), Project: a.line.options[a.line.action.name], Forget: a.line.has("--project-remove")}
	if !req.Forget && !strings.ContainsAny(req.Project[:1], "/~") {
		req.Project = "./" + req.Project
	}
	project, err := a.service.Project(ctx, req)
	return show(a, project, err, func(p api.Project) error {
		return a.printf("%s %s\n", map[bool]string{true: "forgot", false: "added"}[req.Forget], tui.Safe(p.Name+", at "+p.Path))
	})
}

func (a *app) trustProject(ctx context.Context) error {
	if len(a.line.rest) > 1 {
		return usagef("--trust takes one project. Write: lake --trust PROJECT")
	}
	project, err := a.trust(ctx, cmp.Or(a.line.rest...))
	return show(a, project, err, func(p api.Project) error {
		return a.printf("%s\n", tui.Safe(fmt.Sprintf("trusted %s of %s, until it changes", config.ProjectFile, p.Name)))
	})
}

// trust shows a project's config, and at a terminal asks, before it trusts that very text.
func (a *app) trust(ctx context.Context, name string) (api.Project, error) {
	req := api.ProjectRequest{Place: a.place(), Project: name}
	project, err := a.service.Project(ctx, req)
	switch {
	case err != nil:
		return project, err
	case project.Digest == "":
		return project, fmt.Errorf("%s has no %s, so there is nothing to trust", project.Path, config.ProjectFile)
	}
	a.say("%s/%s says:", project.Path, config.ProjectFile)
	for line := range strings.SplitSeq(strings.TrimSpace(string(project.Config)), "\n") {
		_, _ = fmt.Fprintln(a.Err, "    "+tui.Safe(strings.TrimSuffix(line, "\r")))
	}
	if a.Terminal != nil && a.login == nil {
		if err := a.ask("Let Lake run and use what it names?", "the file was not trusted"); err != nil {
			return project, err
		}
	}
	req.Project, req.Trust = project.Path, string(project.Digest)
	return a.service.Project(ctx, req)
}
