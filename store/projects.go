package store

import (
	"context"
	"database/sql"
	"time"
)

// Project is a project's row.
type Project struct {
	Path, Name string
	LastSeen   time.Time
	// Trusted is the digest of the config that the user has read.
	Trusted string
	// Assigned is the worktree that PROJECT.localhost leads to, or "" for the main checkout.
	Assigned string
}

// WorkingCopy is what Lake has decided for a main checkout or a worktree.
type WorkingCopy struct {
	Path, Project string
	// Managed is set if Lake made it, and OwnBranch if Lake made its branch too, from Base.
	Managed, OwnBranch bool
	Base               string
	// Port is the PORT of its sessions, or 0.
	Port int
	// Preview is its label at the proxy, or "". Server is the port there, if not Port.
	Preview string
	Server  int
	// Copies are the ignored files that Lake put there, each as a digest, a space and its path.
	Copies []string
}

// Projects gives the latest seen first.
func (s *Store) Projects(ctx context.Context) ([]Project, error) {
	return selectAll(ctx, s, func(rows *sql.Rows) (p Project, err error) {
		var seen int64
		err = rows.Scan(&p.Path, &p.Name, &seen, &p.Trusted, &p.Assigned)
		p.LastSeen = fromNanos(seen)
		return p, err
	}, `SELECT path, name, last_seen, trusted, assigned FROM projects ORDER BY last_seen DESC`)
}

// PutProject replaces the row with its path.
func (s *Store) PutProject(ctx context.Context, p Project) error {
	_, err := s.change(ctx, `INSERT OR REPLACE INTO projects VALUES (?, ?, ?, ?, ?)`, p.Path, p.Name, nanos(p.LastSeen), p.Trusted, p.Assigned)
	return err
}

// DeleteProject leaves the rows of its working copies, which describe files that stay.
func (s *Store) DeleteProject(ctx context.Context, path string) error {
	_, err := s.change(ctx, `DELETE FROM projects WHERE path = ?`, path)
	return err
}

// WorkingCopies gives them all, by path.
func (s *Store) WorkingCopies(ctx context.Context) ([]WorkingCopy, error) {
	return selectAll(ctx, s, func(rows *sql.Rows) (c WorkingCopy, err error) {
		var copies string
		err = rows.Scan(&c.Path, &c.Project, &c.Managed, &c.OwnBranch, &c.Base, &c.Port, &c.Preview, &c.Server, &copies)
		c.Copies = *fromJSON[[]string](&copies)
		return c, err
	}, `SELECT path, project, managed, own_branch, base, port, preview, server, copies FROM working_copies ORDER BY path`)
}

// PutWorkingCopy replaces the row with its path.
func (s *Store) PutWorkingCopy(ctx context.Context, c WorkingCopy) error {
	_, err := s.change(ctx, `INSERT OR REPLACE INTO working_copies VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)`,
		c.Path, c.Project, c.Managed, c.OwnBranch, c.Base, c.Port, c.Preview, c.Server, toJSON(&c.Copies))
	return err
}

// DeleteWorkingCopy removes a row, if there is one.
func (s *Store) DeleteWorkingCopy(ctx context.Context, path string) error {
	_, err := s.change(ctx, `DELETE FROM working_copies WHERE path = ?`, path)
	return err
}
