package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lake-terminal/lake/store"
	"github.com/lake-terminal/lake/transport/api"
)

// scope gives the project that is named, or else every one.
func (m *Manager) scope(ctx context.Context, cwd, word string) ([]store.Project, error) {
	if word != "" {
		project, _, err := m.Find(ctx, cwd, word)
		return []store.Project{project}, err
	}
	if here := Locate(cwd); cwd != "" && here.Project != "" {
		if _, err := m.See(ctx, here.Project); err != nil {
			return nil, err
		}
	}
	return m.present(ctx)
}

// WorkingCopies lists a project's, or every project's.
func (m *Manager) WorkingCopies(ctx context.Context, req api.ProjectRequest) ([]api.WorkingCopy, error) {
	projects, err := m.scope(ctx, req.Cwd, req.Project)
	copies := []api.WorkingCopy{}
	for _, project := range projects {
		all, _ := repo{ctx: ctx, dir: project.Path}.checkouts() // a project need not be a repository
		for i, c := range all {
			row, _ := m.copyAt(ctx, Location{Project: project.Path, WorkingCopy: c.path}) // the listing of projects met the same failure
			w := api.WorkingCopy{Project: cmp.Or(project.Name, filepath.Base(project.Path)), Path: c.path, Branch: api.Optional(c.branch), Main: i == 0, Managed: row.Managed, Sessions: []string{}}
			r := repo{ctx: ctx, dir: c.path}
			if changes, err := r.changes(); err == nil {
				w.Changes, w.Ahead = new(len(changes)), r.count("HEAD", baseOf(r, row))
			}
			if row.Port != 0 {
				w.Port = &row.Port
			}
			for _, s := range m.sessionsIn(c.path) {
				w.Sessions = append(w.Sessions, s.ID)
			}
			copies = append(copies, w)
		}
	}
	return copies, err
}

// baseOf gives what a working copy's work is measured against: the branch that it was
// made from, or else the project's usual one.
func baseOf(r repo, row store.WorkingCopy) string {
	usual := strings.TrimPrefix(r.ask("symbolic-ref", "--quiet", "refs/remotes/origin/HEAD"), "refs/remotes/origin/")
	for _, base := range []string{row.Base, usual, "main", "master"} {
		if base != "" && r.has(base) {
			return base
		}
	}
	return "HEAD"
}

// maxPatch bounds a diff.
const maxPatch = 8 << 20

// Diff shows the work in the working copy that a directory is in. It changes nothing there.
func (m *Manager) Diff(ctx context.Context, dir string) (api.Diff, error) {
	at := Locate(dir)
	row, err := m.copyAt(ctx, at)
	if err != nil {
		return api.Diff{}, err
	}
	// Untracked files are added to a copy of the index, which has git show them too.
	scratch, err := os.MkdirTemp("", "lake-diff")
	if err != nil {
		return api.Diff{}, err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	index := filepath.Join(scratch, "index")
	if text, err := os.ReadFile(filepath.Join(at.GitDir, "index")); err == nil {
		_ = os.WriteFile(index, text, 0o600) // without it, git reads every file afresh
	}
	r := repo{ctx: ctx, dir: at.WorkingCopy, env: []string{"GIT_INDEX_FILE=" + index}}
	if _, err := r.run("add", "--all", "--intent-to-add"); err != nil {
		return api.Diff{}, err
	}
	diff := api.Diff{WorkingCopy: at.WorkingCopy, Base: baseOf(r, row)}
	from := r.ask("merge-base", diff.Base, "HEAD")
	if from == "" {
		from = r.ask("hash-object", "-t", "tree", "--stdin") // the empty tree
	}
	cmd := r.command("diff", "--no-color", "--no-ext-diff", "--no-textconv", "--src-prefix=a/", "--dst-prefix=b/", from, "--")
	out, err := cmd.StdoutPipe()
	if err = cmp.Or(err, cmd.Start()); err != nil {
		return diff, err
	}
	patch, err := io.ReadAll(io.LimitReader(out, maxPatch+1))
	diff.Patch, diff.Truncated = string(patch[:min(len(patch), maxPatch)]), len(patch) > maxPatch
	if _, failure := out.Close(), cmd.Wait(); failure != nil && !diff.Truncated {
		err = fmt.Errorf("git diff failed in %s (%w). Try it there by hand", at.WorkingCopy, failure)
	}
	return diff, err
}

// findWorktree prefers the project that the caller is in.
func (m *Manager) findWorktree(ctx context.Context, req api.RemoveWorktreeRequest) (main repo, found checkout, err error) {
	projects, err := m.scope(ctx, req.Cwd, "")
	path, _ := asPath(req.Cwd, req.Worktree)
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved
	}
	var places []string
	for _, project := range projects {
		r := repo{ctx: ctx, dir: project.Path}
		all, _ := r.checkouts() // a project need not be a repository
		for i, c := range all {
			switch here := req.Cwd != "" && project.Path == Locate(req.Cwd).Project; {
			case c.branch != req.Worktree && c.path != path, i == 0 && !here && c.path != path:
			case i == 0:
				return r, c, api.Errorf(api.CodeInvalid, "%s is the main checkout, which Lake never removes. See the worktrees with: lake --worktrees", c.path)
			case here:
				return r, c, nil
			default:
				main, found, places = r, c, append(places, c.path)
			}
		}
	}
	switch {
	case err == nil && len(places) == 0:
		err = api.Errorf(api.CodeNotFound, "no worktree has the branch or the path %.100q. See them with: lake --worktrees", req.Worktree)
	case len(places) > 1:
		err = api.Errorf(api.CodeInvalid, "several projects have such a worktree. Give its path: %s", some(places))
	}
	return main, found, err
}

// Remove removes a worktree, and never a commit.
func (m *Manager) Remove(ctx context.Context, req api.RemoveWorktreeRequest) (api.RemovedWorktree, error) {
	m.git.Lock()
	defer m.git.Unlock()
	ctx = context.WithoutCancel(ctx)
	main, c, err := m.findWorktree(ctx, req)
	if err != nil {
		return api.RemovedWorktree{}, err
	}
	row, err := m.copyAt(ctx, Location{Project: main.dir, WorkingCopy: c.path})
	sessions := m.sessionsIn(c.path)
	if err = cmp.Or(err, checkLosses(repo{ctx: ctx, dir: c.path}, c, row, sessions, req)); err != nil {
		return api.RemovedWorktree{}, err
	}
	for _, s := range sessions {
		// An agent that Lake only observes is not Lake's to end.
		if err := m.Stop(ctx, s.ID); err != nil && api.CodeOf(err) != api.CodeUnsupported {
			return api.RemovedWorktree{}, err
		}
	}
	tip := cmp.Or(repo{ctx: ctx, dir: c.path}.ask("rev-parse", "HEAD"), c.head)
	unmerged := main.count(tip, "HEAD")
	removed := api.RemovedWorktree{Path: c.path, KeptBranch: api.Optional(c.branch), Unmerged: *cmp.Or(unmerged, new(0))}
	merged := unmerged != nil && *unmerged == 0
	if c.branch == "" && !merged {
		removed.KeptBranch = api.Optional(unused(fmt.Sprintf("lake-kept-%.8s", tip), func(name string) bool { return main.has(heads + name) }))
		_, err = main.run("branch", string(removed.KeptBranch), tip)
	}
	if err == nil {
		_, err = main.run("worktree", "remove", "--force", c.path)
	}
	if err != nil {
		return api.RemovedWorktree{}, err
	}
	if merged && row.OwnBranch && c.branch != "" {
		if _, err := main.run("branch", "--delete", c.branch); err == nil {
			removed.KeptBranch = ""
		}
	}
	_ = os.Remove(filepath.Join(m.Dir, filepath.Base(filepath.Dir(c.path)))) // if that was its last
	return removed, errors.Join(m.Store.DeleteWorkingCopy(ctx, c.path), m.Route(ctx))
}

func checkLosses(r repo, c checkout, row store.WorkingCopy, sessions []api.Session, req api.RemoveWorktreeRequest) error {
	if c.locked {
		return api.Errorf(api.CodeConflict, "%s is locked. If that no longer matters, run: git worktree unlock %[1]s", c.path)
	}
	if req.Force || !isDir(c.path) {
		return nil
	}
	changes, err := r.changes()
	ignored, unlisted := ownIgnored(r, row.Copies)
	if err = cmp.Or(err, unlisted); err != nil {
		return err
	}
	changes = slices.DeleteFunc(changes, func(name string) bool { return slices.Contains(row.Copies, record(c.path, name)) })
	var losses, labels []string
	for _, s := range sessions {
		labels = append(labels, s.Label())
	}
	flag := "--discard-ignored"
	for _, loss := range []struct {
		what  string
		items []string
	}{{"live sessions", labels}, {"uncommitted or untracked files", changes}} {
		if len(loss.items) > 0 {
			losses, flag = append(losses, loss.what+" ("+some(loss.items)+")"), "--force"
		}
	}
	if len(ignored) > 0 && !req.DiscardIgnored {
		losses = append(losses, "ignored files ("+some(ignored)+")")
	}
	if len(losses) == 0 {
		return nil
	}
	return api.Errorf(api.CodeConflict, "removing %s would lose %s. To go ahead, add %s", c.path, strings.Join(losses, " and "), flag)
}
