package wiring

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"

	"github.com/lake-terminal/lake/hub"
	"github.com/lake-terminal/lake/hub/links"
	"github.com/lake-terminal/lake/hub/notify"
	"github.com/lake-terminal/lake/node"
	"github.com/lake-terminal/lake/pty/detach"
	"github.com/lake-terminal/lake/transport/api"
)

// toldSetting remembers the episodes that have been announced.
const toldSetting = "notified"

// desktop is the D-Bus session of the last client that had one.
type desktop struct{ last atomic.Pointer[Surroundings] }

func (d *desktop) surroundings() *Surroundings { return cmp.Or(d.last.Load(), new(Surroundings)) }

func (d *desktop) bus() string {
	address := cmp.Or(d.surroundings().Bus, os.Getenv("DBUS_SESSION_BUS_ADDRESS"))
	if dir := os.Getenv("XDG_RUNTIME_DIR"); address == "" && dir != "" {
		if _, err := os.Stat(filepath.Join(dir, "bus")); err == nil {
			return "unix:path=" + filepath.Join(dir, "bus")
		}
	}
	return address
}

func runNotifier(ctx context.Context, n *node.Node, h *hub.Hub, d *desktop, l linker) {
	told, _ := n.Setting(ctx, toldSetting) // without it, an episode may be told twice
	(&notify.Notifier{
		Changed: n.Changed, Bus: d.bus, Log: n.Log, Told: strings.Fields(told),
		Status: func() api.Status {
			status := h.Needy()
			status.Sessions = append(status.Sessions, n.Needy()...)
			return status
		},
		Link: func(session string) string {
			link, _ := l.make(ctx, linkRequest{Action: links.Attach, Session: session, Life: notify.LinkLife}) // the notice goes without
			return link.URI
		},
		Open: func(uri string) error {
			cmd := detach.Command(n.Executable, append(n.Layout.Environ(), d.surroundings().Display...), "--open-uri", uri)
			err := cmd.Start()
			if err == nil {
				go func() { _ = cmd.Wait() }()
			}
			return err
		},
		Settings: func() notify.Settings { return notify.Settings(n.Config.Get().Notifications) },
		Remember: func(told []string) { _ = n.SetSetting(ctx, toldSetting, strings.Join(told, " ")) },
	}).Run(ctx)
}
