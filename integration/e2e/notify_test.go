//go:build linux

package e2e_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/godbus/dbus/v5"

	"github.com/lake-terminal/lake/integration/rig"
)

// desktop is the notification service of a D-Bus session.
type desktop struct {
	rig.Buffer
	conn *dbus.Conn
}

func (d *desktop) Notify(app string, _ uint32, _, title, body string, _ []string, _ map[string]dbus.Variant, _ int32) (uint32, *dbus.Error) {
	_, _ = fmt.Fprintf(d, "%s | %s | %q\n", app, title, body)
	return 1, nil
}

// sitAt gives a machine a desktop.
func sitAt(l *rig.Lake) (*rig.Lake, *desktop) {
	l.T.Helper()
	address := "unix:path=" + l.Dir + "/bus"
	bus := l.Spawn(l.Command("dbus-daemon", "--session", "--nofork", "--print-address", "--address", address))
	l.Until("the bus is up", func() bool { return bus.Out.String() != "" })
	conn, err := dbus.Connect(address)
	l.Check(err)
	l.T.Cleanup(func() { _ = conn.Close() })
	d := &desktop{conn: conn}
	l.Check(conn.Export(d, "/org/freedesktop/Notifications", "org.freedesktop.Notifications"))
	_, err = conn.RequestName("org.freedesktop.Notifications", dbus.NameFlagDoNotQueue)
	l.Check(err)
	return l.With("DBUS_SESSION_BUS_ADDRESS=" + address), d
}

// heard waits for some text, and gives all the lines so far.
func heard(l *rig.Lake, from *rig.Buffer, want string) []string {
	l.T.Helper()
	l.Until("a notification says "+want, func() bool { return strings.Contains(from.String(), want) })
	return strings.Split(strings.TrimSpace(from.String()), "\n")
}

func TestEachEpisodeNotifiesOnce(t *testing.T) {
	l, _ := workshop(t, nil)
	l, screen := sitAt(l)
	asking(l, "first", "cat <b>&")
	heard(l, &screen.Buffer, "first")
	kill9(t, l, l.NodePID())
	becomes(l, "first", "waiting required input")
	asking(l, "second", "ls")
	equalLists(t, "notifications", heard(l, &screen.Buffer, "second"),
		`Lake | first needs you | "Agent is waiting for permission\nBash: cat &lt;b&gt;&amp;"`,
		`Lake | second needs you | "Agent is waiting for permission\nBash: ls"`)
}

func TestAHostSpeaksWhileTheLaptopSleeps(t *testing.T) {
	box, _ := workshop(t, nil)
	var posts rig.Buffer
	webhook := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		_, _ = fmt.Fprintf(&posts, "%s | %s\n", r.Header.Get("Title"), body)
	}))
	defer webhook.Close()
	box.Write(box.Home+"/config.jsonc", fmt.Sprintf(`{"notifications": {"webhook": %q, "command": "echo \"$LAKE_TITLE\" >> ~/told"}}`, webhook.URL))
	laptop, screen := sitAt(rig.New(t))
	equal(t, "adding", laptop.Add("box", box).Status, 0)

	awake := asking(box, "awake", "ls")
	heard(laptop, &screen.Buffer, "box:awake")
	equal(t, "the inbox", rig.JSON[[]inboxRow](laptop, "--inbox")[0], inboxRow{awake.Episode.ID, "box:" + awake.ID, "Bash: ls", false})
	heard(box, &posts, "awake")

	laptop.Must("--node-stop")
	for _, name := range []string{"one", "two"} {
		asking(box, name, "make secret-plan")
		heard(box, &posts, name)
	}
	laptop.Must("--status")
	equalLists(t, "on the desktop", heard(laptop, &screen.Buffer, "box:two"),
		`Lake | box:awake needs you | "Agent is waiting for permission\nBash: ls"`,
		`Lake | 2 sessions need you | "box:one: Agent is waiting for permission\nbox:two: Agent is waiting for permission"`)
	const why = " needs you | Agent is waiting for permission"
	equalLists(t, "posted", heard(box, &posts, "two"), "awake"+why, "one"+why, "two"+why)
	box.Until("the command has told of each", func() bool {
		told, _ := os.ReadFile(box.User + "/told")
		return string(told) == "awake needs you\none needs you\ntwo needs you\n"
	})
}
