package node

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	"github.com/lake-terminal/lake/node/workspace"
	"github.com/lake-terminal/lake/transport/api"
)

func (n *Node) openWorkspaces() {
	n.workspaces = &workspace.Manager{
		Store: n.store, Dir: n.Layout.Worktrees(),
		Sessions: func() (live []api.Session) {
			for _, t := range slices.DeleteFunc(n.followed(), func(t target) bool { return !t.live() }) {
				live = append(live, t.Session)
			}
			return live
		},
		Stop: func(ctx context.Context, id string) error {
			_, err := n.Stop(ctx, api.SessionRef{Session: id})
			return err
		},
	}
}

// place says which project and working copy a session is in. Last is where it was.
func (n *Node) place(s *api.Session, last *workspace.Location) {
	if last.Dir != s.Cwd {
		before := last.Project
		if *last = workspace.Locate(s.Cwd); last.Project != "" && last.Project != before {
			go n.see(last.Project)
		}
	}
	if last.Project != "" {
		s.Project, s.WorkingCopy = new(last.Project), new(last.WorkingCopy)
	}
}

// see adds a project to the list, unless its path would have to be masked.
func (n *Node) see(path string) {
	if rules, err := n.Privacy.rules(); err == nil && rules.text(path) == path {
		_, _ = n.workspaces.See(n.ctx, path) // the next visit tries again
	}
}

// Projects implements api.Workspaces.
func (n *Node) Projects(ctx context.Context, _ api.Place) ([]api.Project, error) {
	projects, err := n.workspaces.Projects(ctx)
	// A list is open to read-only keys, to which a project's files are not.
	for i := range projects {
		projects[i].Config = ""
	}
	return projects, err
}

// Project implements api.Workspaces.
func (n *Node) Project(ctx context.Context, req api.ProjectRequest) (api.Project, error) {
	here(ctx, &req.Place)
	project, err := n.workspaces.Change(ctx, req)
	if err == nil && req.Forget {
		err = n.workspaces.Route(ctx)
	}
	return project, err
}

// WorkingCopies implements api.Workspaces.
func (n *Node) WorkingCopies(ctx context.Context, req api.ProjectRequest) ([]api.WorkingCopy, error) {
	here(ctx, &req.Place)
	return n.workspaces.WorkingCopies(ctx, req)
}

// RemoveWorktree implements api.Workspaces.
func (n *Node) RemoveWorktree(ctx context.Context, req api.RemoveWorktreeRequest) (api.RemovedWorktree, error) {
	here(ctx, &req.Place)
	return n.workspaces.Remove(ctx, req)
}

// Diff implements api.Workspaces.
func (n *Node) Diff(ctx context.Context, ref api.SessionRef) (api.Diff, error) {
	t, err := n.resolve(ctx, ref.Session)
	if err != nil {
		return api.Diff{}, err
	}
	return n.workspaces.Diff(ctx, *cmp.Or(t.Session.WorkingCopy, &t.Session.Cwd))
}

// Preview implements api.Workspaces.
func (n *Node) Preview(ctx context.Context, req api.PreviewRequest) ([]api.Preview, error) {
	t, err := n.resolve(ctx, req.Session)
	if err != nil {
		return nil, err
	}
	if !t.live() {
		t.Session.Processes = nil
	}
	port, _ := strconv.Atoi(t.Port) // what is no number is no port
	defer n.Changed.Notify()
	return n.workspaces.Preview(ctx, t.Session, port, req)
}

// Previews implements api.Workspaces.
func (n *Node) Previews(context.Context, api.Place) ([]api.Preview, error) {
	return n.workspaces.Previews(), nil
}
