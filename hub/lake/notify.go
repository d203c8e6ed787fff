package lake

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"

	"github.com/lake-terminal/lake/hub"
	"github.com/lake-terminal/lake/hub/notify"
	"github.com/lake-terminal/lake/node"
	"github.com/lake-terminal/lake/transport/api"
)

// toldSetting remembers the episodes that have been announced.
const toldSetting = "notified"

// desktop is the D-Bus session of the last client that had one.
type desktop struct{ address atomic.Pointer[string] }

func (d *desktop) bus() string {
	address := cmp.Or(*cmp.Or(d.address.Load(), new("")), os.Getenv("DBUS_SESSION_BUS_ADDRESS"))
	if dir := os.Getenv("XDG_RUNTIME_DIR"); address == "" && dir != "" {
		if _, err := os.Stat(filepath.Join(dir, "bus")); err == nil {
			return "unix:path=" + filepath.Join(dir, "bus")
		}
	}
	return address
}

func runNotifier(ctx context.Context, n *node.Node, h *hub.Hub, d *desktop) {
	told, _ := n.Setting(ctx, toldSetting) // without it, an episode may be told twice
	(&notify.Notifier{
		Changed: n.Changed, Bus: d.bus, Log: n.Log, Told: strings.Fields(told),
		Status: func() api.Status {
			status := h.Needy()
			status.Sessions = append(status.Sessions, n.Needy()...)
			return status
		},
		Settings: func() notify.Settings { return notify.Settings(n.Config.Get().Notifications) },
		Remember: func(told []string) { _ = n.SetSetting(ctx, toldSetting, strings.Join(told, " ")) },
	}).Run(ctx)
}
