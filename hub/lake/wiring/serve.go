package wiring

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"os"
	"runtime"
	"runtime/debug"
	"slices"
	"sync"
	"time"

	"github.com/lake-terminal/lake/hosts"
	"github.com/lake-terminal/lake/hub"
	"github.com/lake-terminal/lake/node"
	"github.com/lake-terminal/lake/node/config"
	"github.com/lake-terminal/lake/node/home"
	"github.com/lake-terminal/lake/transport"
	"github.com/lake-terminal/lake/transport/api"
	"github.com/lake-terminal/lake/transport/local"
)

// ServeOptions say how to run a node.
type ServeOptions struct {
	Options
	// Shell runs the commands of people who log in over SSH. Without it, they get
	// only the three channels.
	Shell Shell
	// Ready is called once the node is listening.
	Ready func()
	// Log receives a copy of the node's log.
	Log io.Writer
}

// errRestart is why a node stops when another is to take its place.
var errRestart = errors.New("restarting")

// service is a hub, with what only its own node does.
type service struct {
	*hub.Hub
	*access
}

func (s service) Identify(ctx context.Context, who api.Attribution) (api.Attribution, error) {
	return s.node.Identify(ctx, who)
}

func (s service) Observe(ctx context.Context, o api.Observation) (api.None, error) {
	return s.node.Observe(ctx, o)
}

func (s service) Purge(ctx context.Context, none api.None) (api.PurgeResult, error) {
	return s.node.Purge(ctx, none)
}

// Serve runs a node until the context ends, it is told to stop, or its home is
// deleted. Its sessions keep running afterwards.
func Serve(ctx context.Context, opts ServeOptions) error {
	layout, err := home.Prepare(opts.Home)
	if err == nil {
		err = layout.Secure()
	}
	if err != nil {
		return err
	}
	executable, err := opts.executable()
	if err != nil {
		return err
	}
	held, err := lock(ctx, layout)
	if err != nil {
		return err
	}
	defer func() { _ = held.Close() }()

	privacy := node.NewPrivacy(layout.Home)
	log := logFile{path: layout.Log(), redact: privacy.Redact, mirror: opts.Log}.logger()
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)

	key, err := loadKey(layout)
	if err != nil {
		return err
	}
	changed := new(transport.Signal)
	n, err := node.Open(ctx, node.Options{
		Layout: layout, ID: hosts.NodeID(key.PublicKey()), Executable: executable, Privacy: privacy, Log: log, Changed: changed,
		Config: &config.Cache{Home: layout.Home},
	})
	if err != nil {
		log.Error("cannot start", "error", err)
		return err
	}
	defer func() { n.Close(errors.Is(context.Cause(ctx), errRestart)) }()

	h, err := hub.Open(ctx, hub.Options{Local: n, Name: node.Name(), Key: key.Signer, Storage: n.Store(), Changed: changed, Emit: n.Emit, Copy: n.Copy})
	if err != nil {
		return err
	}
	defer h.Close()

	var notifier sync.WaitGroup
	defer notifier.Wait()
	defer stop(nil)
	display := new(desktop)
	linker := linker{sessions: h, store: n.Store(), key: key}
	notifier.Go(func() { runNotifier(ctx, n, h, display, linker) })

	port := &access{node: n, key: key}
	server := transport.NewServer(service{h, port})
	server.Routes = slices.Concat(server.Routes, processRoutes(n, h, display, stop), meshRoutes(server, key), linker.routes())
	server.Panicked = func(op string, cause any) {
		log.Error("panic", "op", op, "cause", fmt.Sprint(cause), "stack", string(debug.Stack()))
	}
	port.open(ctx, server, opts.Shell, hub.NewRunners(h))
	defer port.close()

	log.Info("node started", "version", transport.Self().Version, "pid", os.Getpid())
	defer log.Info("node stopped", "pid", os.Getpid())
	return serveLocal(ctx, n, server, log, opts.Ready)
}

func processRoutes(n *node.Node, h *hub.Hub, display *desktop, stop context.CancelCauseFunc) []transport.Route {
	return []transport.Route{
		opLocate.Handle(n.Locate), dashboardRoute(n),
		opRepair.Handle(func(ctx context.Context, none api.None) (api.None, error) {
			return none, n.Store().Repair(context.WithoutCancel(ctx))
		}),
		opFlag.Handle(func(ctx context.Context, req flagRequest) (api.None, error) {
			return api.None{}, n.Flag(ctx, req.Session, req.Reason)
		}),
		opInfo.Handle(func(ctx context.Context, client Surroundings) (nodeInfo, error) {
			info := nodeInfo{PID: os.Getpid(), Build: transport.Self(), Goroutines: runtime.NumGoroutine()}
			if client.AgentSocket != "" {
				h.UseAgent(client.AgentSocket)
			}
			if client.Bus != "" {
				display.last.Store(&client)
			}
			if client.Person {
				h.Wake()
				info.Greeting = n.Greeting(ctx)
			}
			return info, nil
		}),
		opStop.Handle(func(_ context.Context, req stopRequest) (api.None, error) {
			switch {
			case req.PID != 0 && req.PID != os.Getpid():
			case req.Restart:
				stop(errRestart)
			default:
				stop(nil)
			}
			return api.None{}, nil
		}),
	}
}

const (
	// checkEvery is how often the node checks that its socket and home are there.
	checkEvery = time.Second
	// lastRequests is how long requests under way get to finish at a stop.
	lastRequests = 250 * time.Millisecond
)

// serveLocal answers on the node's socket, and makes that again if it is deleted.
func serveLocal(ctx context.Context, n *node.Node, server *transport.Server, log *slog.Logger, ready func()) error {
	listener, err := local.Listen(n.Layout.Socket())
	if err != nil {
		return home.Unusable(n.Layout.Home, err)
	}
	requests, abandon := context.WithCancel(context.WithoutCancel(ctx))
	var active sync.WaitGroup
	accept := func(l *local.Listener) { active.Go(func() { server.Accept(requests, l, &active) }) }
	accept(listener)
	defer func() {
		_ = listener.Close()
		defer time.AfterFunc(lastRequests, abandon).Stop()
		active.Wait()
		abandon()
	}()
	if ready != nil {
		ready()
	}

	ticker := time.NewTicker(checkEvery)
	defer ticker.Stop()
	for scanned := (time.Time{}); ; {
		select {
		case <-ctx.Done():
			return nil
		case <-ticker.C:
		}
		// Without its lock file, this is no longer the only node that can start.
		if _, err := os.Stat(n.Layout.Lock()); errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		deleted := !listener.Reachable()
		if deleted {
			fresh, err := local.Listen(n.Layout.Socket())
			if err != nil {
				log.Error("cannot replace the deleted socket", "error", err)
				continue
			}
			_ = listener.Close()
			listener = fresh
			accept(listener)
		}
		if folder, err := os.Stat(n.Layout.Run); err == nil && (deleted || !folder.ModTime().Equal(scanned)) {
			scanned = folder.ModTime()
			n.Rescan(deleted)
		}
	}
}
