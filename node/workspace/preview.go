package workspace

import (
	"cmp"
	"context"
	"fmt"
	"hash/crc32"
	"net"
	"path/filepath"
	"slices"

	gopsnet "github.com/shirou/gopsutil/v3/net"

	"github.com/lake-terminal/lake/store"
	"github.com/lake-terminal/lake/transport/api"
)

// Worktrees get their ports from below the range that systems hand to outgoing
// connections, where a port stays free while its server is down.
const firstPort, ports = 20_000, 10_000

// givePort gives a worktree a PORT that nothing else has, unless it has one.
func (m *Manager) givePort(ctx context.Context, row store.WorkingCopy) error {
	rows, err := m.Store.WorkingCopies(ctx)
	if err != nil || row.Port != 0 {
		return err
	}
	start := int(crc32.ChecksumIEEE([]byte(row.Path)) % ports)
	for i := range ports {
		row.Port = firstPort + (start+i)%ports
		if slices.ContainsFunc(rows, func(other store.WorkingCopy) bool { return other.Port == row.Port }) {
			continue
		}
		if free, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", row.Port)); err == nil {
			_ = free.Close()
			return m.Store.PutWorkingCopy(ctx, row)
		}
	}
	return fmt.Errorf("no port from %d to %d is free. Remove worktrees that are done with", firstPort, firstPort+ports-1)
}

// PortAt gives the PORT of the worktree that a directory is in, or 0.
func (m *Manager) PortAt(ctx context.Context, dir string) int {
	at := Locate(dir)
	if at.WorkingCopy == at.Project {
		return 0
	}
	row, _ := m.copyAt(ctx, at) // a session starts even while the database cannot be read
	return row.Port
}

// listening gives the one port that a session's processes listen on, or 0.
func listening(s api.Session) int {
	found := map[int]bool{}
	for _, p := range s.Processes {
		connections, _ := gopsnet.ConnectionsPid("tcp", int32(p.PID)) // what cannot be seen must be given with --port
		for _, c := range connections {
			if c.Status == "LISTEN" {
				found[int(c.Laddr.Port)] = true
			}
		}
	}
	for port := range found {
		if len(found) == 1 {
			return port
		}
	}
	return 0
}

// Preview changes the routes to a session's working copy. Port is the session's PORT.
func (m *Manager) Preview(ctx context.Context, s api.Session, port int, req api.PreviewRequest) ([]api.Preview, error) {
	m.git.Lock()
	defer m.git.Unlock()
	at := Locate(s.Cwd)
	if at.WorkingCopy == "" {
		at.Project, at.WorkingCopy = s.Cwd, s.Cwd
	}
	row, err := m.copyAt(ctx, at)
	if err != nil {
		return nil, err
	}
	if req.Remove {
		row.Preview, row.Server = "", 0
	} else if err := m.name(ctx, &row, req.Name); err != nil {
		return nil, err
	} else if row.Server = cmp.Or(req.Port, listening(s), row.Server, row.Port, port); row.Server < 1 || row.Server > 65535 {
		return nil, api.Errorf(api.CodeInvalid, "session %s has no PORT, and was not seen to listen on just one. Start its server first, or add --port N", s.Label())
	}
	_, err = m.alterProject(ctx, at.Project, func(p *store.Project) {
		switch {
		case req.Assign && row.Path != p.Path:
			p.Assigned = row.Path
		case req.Assign, req.Remove && p.Assigned == row.Path:
			p.Assigned = ""
		}
	})
	if err = cmp.Or(err, m.Store.PutWorkingCopy(ctx, row), m.Route(ctx)); err != nil {
		return nil, err
	}
	return slices.DeleteFunc(m.Previews(), func(p api.Preview) bool { return p.WorkingCopy != row.Path }), nil
}

// name labels a working copy. The main checkout needs no label, since the project's
// own name leads to it.
func (m *Manager) name(ctx context.Context, row *store.WorkingCopy, asked string) error {
	if asked != Slug(asked) {
		return api.Errorf(api.CodeInvalid, "%.70q cannot be part of a host's name. Use lowercase letters, digits and -, as in %s", asked, cmp.Or(Slug(asked), "demo"))
	}
	if row.Preview = cmp.Or(asked, row.Preview); row.Preview == "" && row.Path != row.Project {
		row.Preview = cmp.Or(Slug(repo{ctx: ctx, dir: row.Path}.branch()), Slug(filepath.Base(row.Path)), "worktree")
	}
	rows, err := m.Store.WorkingCopies(ctx)
	for _, other := range rows {
		if row.Preview != "" && other.Preview == row.Preview && other.Project == row.Project && other.Path != row.Path && isDir(other.Path) {
			return api.Errorf(api.CodeConflict, "the preview %q already leads to %s. Give --preview another name", row.Preview, other.Path)
		}
	}
	return err
}

// Route has the proxy follow what is stored. It runs only while there is a route.
func (m *Manager) Route(ctx context.Context) error {
	projects, err := m.present(ctx)
	rows, unread := m.Store.WorkingCopies(ctx)
	if err = cmp.Or(err, unread); err != nil {
		return err
	}
	var routes []route
	for _, p := range projects {
		own := slices.DeleteFunc(slices.Clone(rows), func(c store.WorkingCopy) bool { return c.Project != p.Path || c.Server == 0 || !isDir(c.Path) })
		if len(own) == 0 {
			continue
		}
		root := route{host: p.Name + ".localhost", project: p.Name, dir: p.Path}
		for _, dir := range []string{p.Path, p.Assigned} {
			if i := slices.IndexFunc(own, func(c store.WorkingCopy) bool { return c.Path == dir }); i >= 0 {
				root.dir, root.port = dir, own[i].Server
			}
		}
		routes = append(routes, root)
		for _, c := range own {
			if c.Preview != "" {
				routes = append(routes, route{c.Preview + "." + root.host, p.Name, c.Path, c.Server})
			}
		}
	}
	return m.proxy.serve(ctx, m.Store, routes)
}

// Previews lists the routes.
func (m *Manager) Previews() []api.Preview { return m.proxy.list() }

// Close stops the proxy.
func (m *Manager) Close() { _ = m.proxy.serve(context.Background(), m.Store, nil) }
