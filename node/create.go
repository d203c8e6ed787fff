package node

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/lake-terminal/lake/node/agent"
	"github.com/lake-terminal/lake/node/config"
	"github.com/lake-terminal/lake/pty/detach"
	"github.com/lake-terminal/lake/pty/holder"
	"github.com/lake-terminal/lake/pty/proctree"
	"github.com/lake-terminal/lake/pty/shell"
	"github.com/lake-terminal/lake/transport"
	"github.com/lake-terminal/lake/transport/api"
)

func ownProcesses() []proctree.Signature {
	return []proctree.Signature{{Program: detach.Name, Args: []string{holder.NodeMode}}, {Program: detach.Name, Args: []string{holder.Mode}}}
}

// spared may be started from inside a session, but serve more than that session,
// so a kill leaves them and all that is under them.
func spared() []proctree.Signature {
	tmuxServer := proctree.Signature{Program: "tmux", Args: []string{holder.PaneMode}}
	return append(append(ownProcesses(), tmuxServer), agent.Daemons()...)
}

// Create implements api.Sessions.
func (n *Node) Create(ctx context.Context, req api.CreateRequest) (api.Session, error) {
	return n.create(ctx, req, func(*holder.Spec) {})
}

func (n *Node) create(ctx context.Context, req api.CreateRequest, adjust func(*holder.Spec)) (api.Session, error) {
	spec, err := n.plan(ctx, req)
	if err != nil {
		return api.Session{}, err
	}
	adjust(&spec)
	// Claiming the id keeps the new holder's folder from being taken for a stray's.
	for _, word := range slices.Compact([]string{spec.Session.Label(), spec.Session.ID}) {
		owner, release, err := n.claim(ctx, word)
		switch {
		case err != nil:
			return api.Session{}, err
		case owner != nil && req.Ensure:
			return n.viewNow(owner.State), nil
		case owner != nil:
			return api.Session{}, errNameTaken(word)
		}
		defer release()
	}

	if err := n.reserve(); err != nil {
		return api.Session{}, err
	}
	reap, err := holder.Start(n.Executable, n.Layout.Environ(), spec)
	if err != nil {
		n.mu.Lock()
		defer n.mu.Unlock()
		n.starting--
		return api.Session{}, err
	}
	e := n.adopt(holder.State{Session: api.Session{ID: spec.Session.ID}}, reap)
	<-e.settled
	n.mu.Lock()
	n.starting--
	if old := spec.Session.ResumedFrom; old != nil {
		delete(n.rebooted, *old)
	}
	n.mu.Unlock()
	n.writer.flush(ctx)
	state := n.stateNow(e)
	if state.Record == 0 {
		return api.Session{}, api.Errorf(api.CodeUnavailable, "session %s was started but has not answered. Look for it with: lake --list", e.id)
	}
	return n.viewNow(state), nil
}

// reserve counts a session in n.starting, if there is room for one more.
func (n *Node) reserve() error {
	most := n.settings().MaxSessions
	n.mu.Lock()
	defer n.mu.Unlock()
	kept := n.starting
	for _, e := range n.sessions {
		if s := &e.state.Session; s.State.Live() && !observed(*s) {
			kept++
		}
	}
	if kept >= most {
		return api.Errorf(api.CodeConflict, `this machine is at its limit of sessions, which is %d. End some, or raise "max_sessions" in config.jsonc`, most)
	}
	n.starting++
	return nil
}

// plan checks a request and decides everything about its session, before
// anything is made.
func (n *Node) plan(ctx context.Context, req api.CreateRequest) (holder.Spec, error) {
	settings, err := config.Load(n.Layout.Home)
	if err != nil {
		return holder.Spec{}, err
	}
	rules, err := n.Privacy.rules()
	if err != nil {
		return holder.Spec{}, err
	}
	caller := transport.Caller(ctx)
	id := newID()
	spec := holder.Spec{
		Session: api.Session{
			ID: id, Size: req.Size.Clamp(), CreatedAt: now(),
			Initiator: api.InitiatorHuman,
		},
		Dir: n.Layout.Session(id), Umask: req.Umask, Login: req.Login || settings.LoginShell, Bare: req.Bare,
		Scrollback: settings.Scrollback, Command: req.Command, By: caller.Who, Spared: spared(), Node: n.address(),
	}
	if who := req.Attribution; who != nil {
		spec.Attribution, spec.Session.Initiator, spec.Session.Agent = who, cmp.Or(who.Initiator, api.InitiatorHuman), who.Agent
	}
	if req.Ensure && req.Name == "" {
		if spec.Key, err = n.ensureForAgent(&req); err != nil {
			return spec, err
		}
	}
	env := environment(agent.Scrub(req.Env, spec.Session.Agent != nil, settings.Agents))
	if caller.Remote || len(env) == 0 {
		env, spec.Login, spec.Umask = loginEnvironment(env), true, new(0o022)
	}
	if err := n.inherit(ctx, &req, &spec, &env); err != nil {
		return spec, err
	}
	if err := chooseBackend(&spec, cmp.Or(req.Backend, settings.Backend), env); err != nil {
		return spec, err
	}
	if req.Name != "" {
		if err := checkName(req.Name, rules); err != nil {
			return spec, err
		}
		spec.Session.Name = &req.Name
	}
	if spec.Session.Cwd, err = checkDir(cmp.Or(req.Cwd, env.home(), "/"), env); err != nil {
		return spec, err
	}
	if spec.Session.Shell, err = env.findShell(cmp.Or(req.Shell, settings.Shell), spec.Session.Cwd); err != nil {
		return spec, err
	}
	if port := n.workspaces.PortAt(ctx, spec.Session.Cwd); port != 0 && req.Beside == "" {
		env.set("PORT", strconv.Itoa(port))
	}
	spec.Env = env.forSession(spec.Session, n.Layout.Home)
	return spec, checkFirstCommand(req.Command, spec.Session.Shell)
}

func checkFirstCommand(command api.CommandLine, path string) error {
	if command.IsZero() {
		return nil
	}
	dialect := shell.DialectOf(path)
	if dialect == shell.Other {
		return api.Errorf(api.CodeInvalid, "Lake cannot run a command in %s, which it has no integration for. Add --shell bash, zsh, fish, sh or pwsh", path)
	}
	return holder.CheckCommand(dialect.Text(command))
}

// inherit fills in what a session takes from the one that it is beside or resumes.
func (n *Node) inherit(ctx context.Context, req *api.CreateRequest, spec *holder.Spec, env *environment) error {
	ref := cmp.Or(req.Resume, req.Beside)
	if ref == "" {
		return nil
	}
	t, err := n.resolve(ctx, ref)
	if err != nil {
		return err
	}
	old := t.Session
	if req.Resume == "" {
		req.Cwd = cmp.Or(req.Cwd, old.Cwd)
		if env.unset("PORT"); t.Port != "" {
			env.set("PORT", t.Port)
		}
		return nil
	}
	if t.live() {
		return api.Errorf(api.CodeConflict, "session %q is still live, so there is nothing to resume. Attach with: lake %s", old.Label(), old.Label())
	}
	saved, _, err := n.savedOutput(ctx, old.ID)
	if err != nil {
		return err
	}
	note := fmt.Sprintf("lake: this is a new shell. Session %s %s.", old.ID, howEnded(t.State))
	if req.Cwd == "" {
		if req.Cwd = nearestDir(old.Cwd); req.Cwd != old.Cwd {
			note += " Its directory is gone."
		}
	}
	req.Shell = cmp.Or(req.Shell, old.Shell)
	if !observed(old) {
		req.Backend = cmp.Or(req.Backend, old.Backend)
	}
	if old.Agent != nil && old.Agent.Resident && agent.Lookup(old.Agent.Provider) != nil && req.Command.IsZero() {
		more, err := n.resumeAgent(ctx, req, spec, old)
		if note += more; err != nil {
			return err
		}
	}
	if req.Name == "" && old.Name != nil {
		if other, err := n.resolve(ctx, *old.Name); err != nil || !other.live() {
			req.Name = *old.Name
		}
	}
	spec.Session.ResumedFrom, spec.Preface = &old.ID, saved+"\x1b[7m"+note+"\x1b[m\n"
	return nil
}

func nearestDir(dir string) string {
	for {
		if info, err := os.Stat(dir); err == nil && info.IsDir() || filepath.Dir(dir) == dir {
			return dir
		}
		dir = filepath.Dir(dir)
	}
}

func checkDir(dir string, env environment) (string, error) {
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(env.home(), withoutTilde(dir))
	}
	info, err := os.Stat(dir)
	if path, ok := errors.AsType[*fs.PathError](err); ok {
		err = path.Err
	}
	if err == nil && !info.IsDir() {
		err = errors.New("not a directory")
	}
	if err != nil {
		return "", api.Errorf(api.CodeInvalid, "cannot start in %q: %v. Choose another directory with --cwd", dir, err)
	}
	return filepath.Clean(dir), nil
}

func withoutTilde(path string) string {
	if path == "~" || len(path) > 1 && path[:2] == "~/" {
		return path[1:]
	}
	return path
}
