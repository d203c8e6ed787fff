package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lake-terminal/lake/node/config"
	"github.com/lake-terminal/lake/store"
	"github.com/lake-terminal/lake/transport/api"
)

// Prepared is a working copy that an agent can start in.
type Prepared struct {
	Project store.Project
	Dir     string
	// Setup, if set, is shell text that must succeed first. Marker is the file whose
	// being there says that it has.
	Setup, Marker string
	Warnings      []string
}

// Prepare gets a launch's working copy ready, and calls start before any other launch
// may look at it. A refusal comes before anything is made.
func (m *Manager) Prepare(ctx context.Context, req api.LaunchRequest, start func(Prepared) error) error {
	if req.Branch != "" && req.Worktree != "" {
		return api.Errorf(api.CodeInvalid, "--branch and --worktree do not go together. Choose one")
	}
	m.git.Lock()
	defer m.git.Unlock()
	project, current, err := m.Find(ctx, req.Cwd, req.Project)
	p := Prepared{Project: project, Dir: current, Warnings: []string{}}
	// Git is not left half way by a caller who has gone.
	main := repo{ctx: context.WithoutCancel(ctx), dir: project.Path}
	switch {
	case err != nil:
	case req.Branch != "":
		p.Dir, err = project.Path, m.switchBranch(main, req.Branch)
	case req.Worktree != "":
		err = m.useWorktree(main, &p, req)
	}
	if err == nil {
		p.Project, err = m.See(main.ctx, project.Path)
	}
	if err != nil {
		return err
	}
	if others := m.agentsIn(p.Dir); len(others) > 0 {
		p.Warnings = append(p.Warnings, fmt.Sprintf("%s also works in %s. To keep them apart, launch with --worktree BRANCH", strings.Join(others, " and "), p.Dir))
	}
	return start(p)
}

func (m *Manager) sessionsIn(dir string) []api.Session {
	return slices.DeleteFunc(m.Sessions(), func(s api.Session) bool {
		if s.WorkingCopy != nil {
			return *s.WorkingCopy != dir
		}
		return !within(s.Cwd, dir)
	})
}

// agentsIn describes the agents that run there, or are starting to.
func (m *Manager) agentsIn(dir string) (names []string) {
	for _, s := range m.sessionsIn(dir) {
		if s.Agent != nil && s.Agent.Resident && (s.State == api.SessionRunning || s.Backend == api.BackendHook) {
			names = append(names, s.Agent.Provider+" in session "+s.Label())
		}
	}
	return names
}

func some(paths []string) string {
	const shown = 8
	if len(paths) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(paths[:shown], ", "), len(paths)-shown)
	}
	return strings.Join(paths, ", ")
}

func (m *Manager) switchBranch(main repo, branch string) error {
	if err := main.checkBranch(branch); err != nil || main.branch() == branch {
		return err
	}
	changes, err := main.changes()
	all, unlisted := main.checkouts()
	elsewhere := slices.IndexFunc(all, func(c checkout) bool { return c.branch == branch })
	switch others := m.agentsIn(main.dir); {
	case err != nil || unlisted != nil:
		return cmp.Or(err, unlisted)
	case elsewhere >= 0:
		return api.Errorf(api.CodeConflict, "%s is checked out in %s. Launch there with --worktree %[1]s", branch, all[elsewhere].path)
	case len(others) > 0:
		return api.Errorf(api.CodeConflict, "%s works in %s, so its branch stays. Use --worktree %s", strings.Join(others, " and "), main.dir, branch)
	case len(changes) > 0:
		return api.Errorf(api.CodeConflict, "%s has uncommitted changes (%s). Commit or stash them, or use --worktree %s", main.dir, some(changes), branch)
	case main.has(heads+branch) || main.remoteOf(branch) != "":
		_, err = main.run("switch", "--no-overwrite-ignore", branch)
	default:
		_, err = main.run("switch", "--create", branch)
	}
	return err
}

// setupMarker is a file in a worktree's own git folder.
const setupMarker = "lake-setup-done"

func (m *Manager) useWorktree(main repo, p *Prepared, req api.LaunchRequest) error {
	branch := req.Worktree
	err := main.checkBranch(branch)
	all, unlisted := main.checkouts()
	if err = cmp.Or(err, unlisted); err != nil {
		return err
	}
	i := slices.IndexFunc(all, func(c checkout) bool { return c.branch == branch })
	switch {
	case i == 0:
		return api.Errorf(api.CodeConflict, "%s is checked out in the main checkout. Leave out --worktree, or name another branch", branch)
	case i > 0 && !isDir(all[i].path):
		return api.Errorf(api.CodeConflict, "the worktree of %s, %s, is missing. Have Lake forget it with: lake --worktree-remove %[1]s", branch, all[i].path)
	}
	row := store.WorkingCopy{Project: main.dir, Managed: true}
	if i > 0 {
		if row, err = m.copyAt(main.ctx, Locate(all[i].path)); err != nil {
			return err
		}
	}
	if _, undone := os.Stat(filepath.Join(Locate(row.Path).GitDir, setupMarker)); row.Managed && (i < 0 || undone != nil) && !req.NoSetup {
		if p.Setup, err = trustedSetup(p.Project); err != nil {
			return err
		}
	}
	if i < 0 {
		if row, err = m.addWorktree(main, p, branch); err != nil {
			return err
		}
	}
	p.Dir, p.Marker = row.Path, filepath.Join(Locate(row.Path).GitDir, setupMarker)
	return m.givePort(main.ctx, row)
}

func trustedSetup(row store.Project) (string, error) {
	project, file := Describe(row)
	if file.Err == nil && file.Setup != "" && !project.Trusted {
		return "", &api.Error{Code: api.CodeUnconfirmed, Detail: row.Path, Message: fmt.Sprintf(
			"%s names a set-up command, and a person has yet to trust that file. Read it with: lake --trust %s, or add --no-setup",
			filepath.Join(row.Path, config.ProjectFile), cmp.Or(row.Name, row.Path))}
	}
	return file.Setup, file.Err
}

func (m *Manager) addWorktree(main repo, p *Prepared, branch string) (row store.WorkingCopy, err error) {
	if p.Project, err = m.See(main.ctx, main.dir); err != nil {
		return row, err
	}
	folder := filepath.Join(m.Dir, p.Project.Name)
	row = store.WorkingCopy{Project: main.dir, Managed: true, Base: cmp.Or(main.branch(), main.ask("rev-parse", "HEAD"))}
	row.Path = filepath.Join(folder, unused(cmp.Or(Slug(branch), "branch"), func(name string) bool {
		_, err := os.Lstat(filepath.Join(folder, name))
		return err == nil
	}))
	args := []string{"worktree", "add", "--quiet", row.Path, branch}
	if row.OwnBranch = !main.has(heads + branch); row.OwnBranch {
		args = []string{"worktree", "add", "--quiet", "-b", branch, row.Path, cmp.Or(main.remoteOf(branch), "HEAD")}
	}
	if _, err = main.run(args...); err != nil {
		_, _ = os.Remove(folder), os.Remove(m.Dir) // if git has left them empty
		return row, err
	}
	if row.Copies, err = copyIncluded(main, row.Path); err != nil {
		p.Warnings = append(p.Warnings, "not all of "+includeFile+" was copied: "+strings.ReplaceAll(err.Error(), "\n", "; "))
	}
	return row, m.Store.PutWorkingCopy(main.ctx, row)
}

// copyAt gives a working copy's row, which is a fresh one if Lake has decided nothing yet.
func (m *Manager) copyAt(ctx context.Context, at Location) (store.WorkingCopy, error) {
	rows, err := m.Store.WorkingCopies(ctx)
	if i := slices.IndexFunc(rows, func(c store.WorkingCopy) bool { return c.Path == at.WorkingCopy }); i >= 0 {
		return rows[i], nil
	}
	if err == nil && at.WorkingCopy == "" {
		err = errors.New(at.Dir + " is in no git repository. Change to one first")
	}
	return store.WorkingCopy{Path: at.WorkingCopy, Project: at.Project}, err
}
