package cli

import (
	"cmp"
	"context"
	"net/url"
	"strings"

	"github.com/lake-terminal/lake/cmd/lake/internal/tui"
	"github.com/lake-terminal/lake/hub/lake/wiring"
	"github.com/lake-terminal/lake/transport/api"
)

const groupWorktrees = "worktrees"

func worktreeFlags() []flag {
	return inGroup(groupWorktrees,
		flag{name: "--worktrees", value: "[PROJECT]", arity: operands, run: (*app).worktrees, options: []string{"--host"}, help: "list working copies, with their changes and sessions"},
		flag{name: "--worktree-remove", value: "BRANCH|PATH", arity: oneValue, run: (*app).removeWorktree, options: []string{"--discard-ignored", "--force", "--host"},
			help: "remove a worktree, unless that would lose something"},
		flag{name: "--diff", run: (*app).diff, session: true, help: "show the work in its working copy, against its base"},
		flag{name: "--preview", value: "[NAME]", arity: maybeValue, run: (*app).preview, session: true, options: []string{"--port", "--assign", "--off"},
			help: "serve its working copy at NAME.PROJECT.localhost"},
		flag{name: "--previews", run: (*app).previews, options: []string{"--host"}, help: "list the previews"},
		flag{name: "--discard-ignored", help: "let its ignored files go"},
		flag{name: "--force", help: "stop its sessions, and let all its uncommitted files go; for --uninstall, go on while sessions are live"},
		flag{name: "--port", value: "N", arity: oneValue, help: "the port to use"},
		flag{name: "--assign", help: "send PROJECT.localhost there too; in the main checkout, restore it"},
		flag{name: "--off", help: "remove the preview"},
	)
}

func (a *app) worktrees(ctx context.Context) error {
	copies, err := a.service.WorkingCopies(ctx, api.ProjectRequest{Place: a.place(), Project: cmp.Or(a.line.rest...)})
	return show(a, copies, err, func(copies []api.WorkingCopy) error {
		t := table{header: []string{"PROJECT", "BRANCH", "KIND", "CHANGES", "AHEAD", "PORT", "SESSIONS", "PATH"}}
		for _, c := range copies {
			t.add(tonePlain, c.Project, cmp.Or(string(c.Branch), "(detached)"), map[bool]string{true: "main", false: "worktree"}[c.Main],
				tui.Or(c.Changes), tui.Or(c.Ahead), tui.Or(c.Port), tui.Dash(strings.Join(c.Sessions, ",")), c.Path)
		}
		return a.printTable(t, "no working copies yet. Make one with: lake --launch claude --worktree BRANCH")
	})
}

func (a *app) removeWorktree(ctx context.Context) error {
	removed, err := a.service.RemoveWorktree(ctx, api.RemoveWorktreeRequest{
		Place: a.place(), Worktree: a.line.options["--worktree-remove"], DiscardIgnored: a.line.has("--discard-ignored"), Force: a.line.has("--force"),
	})
	return show(a, removed, err, func(r api.RemovedWorktree) error {
		kept := "The main checkout has all its commits"
		if r.KeptBranch != "" {
			kept = "Kept the branch " + string(r.KeptBranch) + ", with " + counted(r.Unmerged, "unmerged commit")
		}
		return a.printf("%s\n", tui.Safe("removed "+r.Path+". "+kept))
	})
}

func (a *app) diff(ctx context.Context) error {
	diff, err := a.service.Diff(ctx, a.ref())
	return show(a, diff, err, func(d api.Diff) error {
		switch {
		case d.Patch == "":
			a.say("%s has no changes against %s", d.WorkingCopy, d.Base)
		case d.Truncated:
			defer a.say("that is only the start. See it all with git, in %s", d.WorkingCopy)
		}
		if !a.OutIsTerminal {
			return a.printf("%s", d.Patch)
		}
		var out strings.Builder
		for line := range strings.Lines(d.Patch) {
			shown := tui.Safe(strings.ReplaceAll(strings.TrimRight(line, "\r\n"), "\t", "    "))
			out.WriteString(a.paint(map[byte]tone{'+': toneGood, '-': toneBad, 'd': toneBold, '@': toneFaint}[line[0]], shown) + "\n")
		}
		return a.printf("%s", out.String())
	})
}

func (a *app) preview(ctx context.Context) error {
	line := &a.line
	port, err := line.count("--port", 65535)
	if err != nil {
		return err
	}
	previews, err := a.service.Preview(ctx, api.PreviewRequest{Session: line.session, Name: line.options["--preview"], Port: port, Assign: line.has("--assign"), Remove: line.has("--off")})
	return show(a, previews, err, func(previews []api.Preview) error {
		for _, p := range previews {
			if err := a.printf("%s\n", tui.Safe(p.URL)); err != nil {
				return err
			}
		}
		if host, _ := api.SplitRef(line.session); len(previews) > 0 && !wiring.IsLocal(host) {
			if u, err := url.Parse(previews[0].URL); err == nil {
				a.say("that is on the loopback of %s. Bring it here with ssh -N -L %s:localhost:%[2]s to that machine", host, u.Port())
			}
		}
		return nil
	})
}

func (a *app) previews(ctx context.Context) error {
	previews, err := a.service.Previews(ctx, a.place())
	return show(a, previews, err, func(previews []api.Preview) error {
		t := table{header: []string{"URL", "PORT", "WORKING COPY"}}
		for _, p := range previews {
			t.add(tonePlain, p.URL, tui.Or(p.Port), p.WorkingCopy)
		}
		return a.printTable(t, "no previews. Make one with: lake SESSION --preview")
	})
}
