// Package node is one machine's truth: it starts holders, finds them again, and
// turns their records into rows and events. It is the only writer of lake.db.
//
// A command goes from its holder's report (follow.go) through redaction
// (privacy.go) into a commit (commit.go), and is read back in history.go.
//
// This package is not part of Lake's Go API.
package node

import (
	"cmp"
	"context"
	"log/slog"
	"os"
	"runtime"
	"strings"
	"sync"
	"time"

	"github.com/lake-terminal/lake/node/config"
	"github.com/lake-terminal/lake/node/home"
	"github.com/lake-terminal/lake/node/workspace"
	"github.com/lake-terminal/lake/pty/holder"
	"github.com/lake-terminal/lake/pty/proctree"
	"github.com/lake-terminal/lake/store"
	"github.com/lake-terminal/lake/transport"
	"github.com/lake-terminal/lake/transport/api"
)

// Options are what a node is assembled from.
type Options struct {
	Layout home.Layout
	ID     string
	// Executable is the Lake binary that holders run.
	Executable string
	Privacy    *Privacy
	Config     *config.Cache
	Log        *slog.Logger
	// Changed is told whenever the status may have changed.
	Changed *transport.Signal
}

// Node keeps the sessions of one user on one machine. Its caller holds the lock
// that makes it the only one.
type Node struct {
	Options
	name   string
	bootID string
	store  *store.Store
	writer *writer

	hooks        hooks
	workspaces   *workspace.Manager
	capabilities capabilities

	// ctx ends when the node closes.
	ctx   context.Context
	stop  context.CancelFunc
	tasks sync.WaitGroup

	mu sync.Mutex
	// sessions are the live ones, and ended ones until their end is committed.
	sessions map[string]*entry
	// creating holds the names and ids of sessions that are being started.
	creating map[string]chan struct{}
	starting int
	// archived and rebooted are ids: of the archived sessions, and of those that a reboot ended.
	archived, rebooted map[string]bool
}

func (n *Node) settings() *config.Config { return n.Config.Get() }

// adoptWait is how long a starting node waits for its holders to answer. A
// silent one is still there, as far as the node knows.
const adoptWait = time.Second

// Open opens the database and finds the sessions that are still running.
func Open(ctx context.Context, opts Options) (*Node, error) {
	db, err := store.Open(ctx, opts.Layout.Database())
	if err != nil {
		return nil, err
	}
	n := &Node{
		Options: opts, name: Name(), bootID: proctree.BootID(), store: db,
		writer:   newWriter(db, opts),
		sessions: map[string]*entry{}, creating: map[string]chan struct{}{}, archived: map[string]bool{}, rebooted: map[string]bool{},
	}
	n.openWorkspaces()
	n.hooks.conversations, n.hooks.watches, n.hooks.inherited = map[string]*conversation{}, map[string]*watch{}, map[string]inheritance{}
	n.ctx, n.stop = context.WithCancel(context.WithoutCancel(ctx))
	n.tasks.Go(func() { n.writer.run(n.ctx) })
	if err := cmp.Or(n.recallMarks(ctx), n.reconcile(ctx)); err != nil {
		n.Close(false)
		return nil, err
	}
	n.inspect()
	if err := n.workspaces.Route(ctx); err != nil {
		n.Log.Error("cannot serve previews", "error", err)
	}
	n.tasks.Go(n.retain)
	n.tasks.Go(n.watch)
	return n, nil
}

// Close leaves the sessions running. Their holders start no new node, unless
// restarting is set and the one that was promised does not come.
func (n *Node) Close(restarting bool) {
	n.writer.flush(n.ctx)
	n.tellAll(holder.Directive{Stopping: !restarting, Restarting: restarting})
	n.mu.Lock()
	n.stop()
	n.mu.Unlock()
	n.tasks.Wait()
	n.workspaces.Close()
	if err := n.store.Close(); err != nil {
		n.Log.Error("closing the database", "error", err)
	}
}

// Status implements api.Reporter.
func (n *Node) Status(ctx context.Context, _ api.StatusRequest) (api.Status, error) {
	// The cursor comes first, so that no change can fall between the two.
	n.catchUp(ctx, flushWait)
	cursor, err := read(ctx, n, func() (string, error) { return n.store.Cursor(ctx) })
	if err != nil {
		return api.Status{}, err
	}
	sessions, err := n.List(ctx, api.ListRequest{})
	if err != nil {
		return api.Status{}, err
	}
	capabilities := n.capabilities.get()
	if to := n.settings().Notifications; to.Command != "" || to.Webhook != "" {
		capabilities = append(capabilities, api.CapabilityNotify)
	}
	build := transport.Self()
	return api.Status{Schema: api.Schema, Cursor: cursor, Sessions: sessions, Hosts: []api.Host{{
		Name: n.name, NodeID: api.Optional(n.ID), Local: true, State: api.HostOnline, Via: []string{}, LastSeen: new(now()),
		Version: api.Optional(build.Version), Built: build.Built, OS: api.Optional(runtime.GOOS), Arch: api.Optional(runtime.GOARCH),
		Capabilities: capabilities, Counts: new(api.Count(sessions)), PID: new(os.Getpid()),
	}}}, nil
}

// Needy gives the sessions that need a person, without asking the database.
func (n *Node) Needy() (sessions []api.Session) {
	rules, _ := n.Privacy.rules() // without rules, everything is masked
	for _, t := range n.followedIf(func(e *entry) bool { return e.episode != nil && e.state.Session.State.Live() }) {
		sessions = append(sessions, n.view(t.State, rules))
	}
	return sessions
}

// Name is this machine's.
func Name() string {
	name, _ := os.Hostname()
	name, _, _ = strings.Cut(name, ".")
	return name
}

// Store is for what the node's neighbours keep in its database: hosts and invitations.
func (n *Node) Store() *store.Store { return n.store }

// Copy keeps a runner's command, redacted by this node's own rules. It never waits.
func (n *Node) Copy(c api.Command) {
	// A time in the future would keep it past its retention.
	if at := now(); c.FinishedAt != nil && c.FinishedAt.After(at) {
		c.FinishedAt = &at
	}
	n.writer.add(store.Change{Command: &c}, nil)
}

// Setting reads something that the node was asked to remember.
func (n *Node) Setting(ctx context.Context, key string) (string, error) {
	return read(ctx, n, func() (string, error) { return n.store.Setting(ctx, key) })
}

// BootID tells this boot of the machine from any other.
func (n *Node) BootID() string { return n.bootID }

// SetSetting remembers something.
func (n *Node) SetSetting(ctx context.Context, key, value string) error {
	return n.store.SetSetting(ctx, key, value)
}

// Emit records an event that no holder reported. It never waits.
func (n *Node) Emit(kind string, data api.EventData) {
	n.writer.add(store.Change{Event: &api.Event{Time: now(), Type: kind, Data: data}}, nil)
}

// read runs a query, and again after a repair if the database is damaged.
func read[T any](ctx context.Context, n *Node, query func() (T, error)) (T, error) {
	result, err := query()
	if !store.IsDamaged(err) {
		return result, err
	}
	if err := n.writer.repair(ctx, err); err != nil {
		return result, err
	}
	return query()
}

// now is the time as it is stored.
func now() time.Time { return time.Now().UTC().Truncate(time.Millisecond) }
