//go:build linux

package chaos

import (
	"bytes"
	"encoding/json"
	"errors"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/lake-terminal/lake/integration/rig"
	"github.com/lake-terminal/lake/pty/holder"
	"github.com/lake-terminal/lake/pty/proctree"
	"github.com/lake-terminal/lake/transport/api"
)

// world is a hub and one host of it, each with its home on a small disk of its own.
type world struct {
	t           *testing.T
	hub, box    *machine
	port        string
	ledger      *ledger
	subscribers []*subscriber
	// progress has the name of each worker that has got something done.
	progress sync.Map
}

// machine may be used from any goroutine through run.
type machine struct {
	*rig.Lake
	// host is its name on the hub, and id its node's.
	host, id string
}

func newWorld(t *testing.T) *world {
	w := &world{t: t, ledger: newLedger()}
	if err := os.WriteFile(skewFile, make([]byte, 8), 0o600); err != nil {
		t.Fatal(err)
	}
	// With the first terminal taken for good, a limit of one leaves none.
	first, err := os.Open("/dev/ptmx")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = first.Close() })
	onOwnDisk := func(host string) *machine {
		m := &machine{Lake: rig.New(t), host: host}
		sh(t, "/", `mkdir "$0"; mount -t tmpfs -o size=192m,mode=700 none "$0"`, m.Home)
		t.Cleanup(func() { _ = syscall.Unmount(m.Home, syscall.MNT_DETACH) })
		m.id = rig.JSON[api.Identity](m.Lake, "--identity").NodeID
		return m
	}
	w.hub, w.box = onOwnDisk(""), onOwnDisk("box")
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("the hub's log:\n%s\nthe box's:\n%s", tail(read(w.hub.Home+"/node.log")), tail(read(w.box.Home+"/node.log")))
		}
	})
	_, w.port, _ = net.SplitHostPort(*w.box.Listen().Address)
	if added := w.hub.Add("box", w.box.Lake); added.Status != 0 {
		t.Fatalf("%+v", added)
	}
	sh(t, "/", `nft add table inet cut; nft add chain inet cut out '{ type filter hook input priority 0; }'`)
	return w
}

func tail(text string) string { return text[max(len(text)-6000, 0):] }

func read(path string) string {
	text, _ := os.ReadFile(path)
	return string(text)
}

func (m *machine) command(args ...string) *exec.Cmd {
	cmd := exec.Command(m.Bin, args...)
	cmd.Env, cmd.Dir, cmd.WaitDelay = m.Env, m.User, time.Second
	return cmd
}

// run never fails the test, since under a fault anything may be refused.
func (m *machine) run(stdin string, args ...string) rig.Result {
	var stdout, stderr strings.Builder
	cmd := m.command(args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(stdin), &stdout, &stderr
	if err := cmd.Start(); err != nil {
		return rig.Result{Stderr: err.Error(), Status: -1}
	}
	defer time.AfterFunc(rig.Patience, func() { _ = cmd.Process.Kill() }).Stop()
	_ = cmd.Wait()
	return rig.Result{Stdout: stdout.String(), Stderr: stderr.String(), Status: cmd.ProcessState.ExitCode()}
}

func decode[T any](text string) (value T, ok bool) {
	ok = json.Unmarshal([]byte(text), &value) == nil
	return value, ok
}

// processes are this machine's that have an argument.
func (m *machine) processes(arg string) (found []proctree.ID) {
	for _, pid := range proctree.All() {
		if slices.Contains(proctree.Args(pid), arg) && slices.Contains(proctree.Environ(pid), "LAKE_HOME="+m.Home) {
			if id, live := proctree.Identify(pid); live {
				found = append(found, id)
			}
		}
	}
	return found
}

func (m *machine) signal(arg string, signal os.Signal) {
	for _, id := range m.processes(arg) {
		id.Signal(signal)
	}
}

func (m *machine) killNode() { m.signal(holder.NodeMode, os.Kill) }

func (m *machine) sql(statement string) string {
	output, _ := exec.Command("sqlite3", "-cmd", ".timeout 20000", m.Home+"/lake.db", statement).CombinedOutput()
	return strings.TrimSpace(string(output))
}

// damageIndex overwrites an index's page. With a table's would go the rows on it.
func (m *machine) damageIndex(random *rand.Rand) {
	pages := strings.Fields(m.sql(`SELECT rootpage FROM sqlite_schema WHERE name IN ('commands_by_start', 'events_by_time', 'events_by_session')`))
	page, err := strconv.ParseInt(pages[random.IntN(len(pages))], 10, 64)
	m.Check(err)
	m.sql(`PRAGMA wal_checkpoint(TRUNCATE)`)
	file, err := os.OpenFile(m.Home+"/lake.db", os.O_WRONLY, 0)
	m.Check(err)
	_, err = file.WriteAt(bytes.Repeat([]byte{0xa5}, 4096), (page-1)*4096)
	m.Check(errors.Join(err, file.Close()))
}

// recover waits until each worker on the hub has got something done again.
func (w *world) recover() {
	w.progress.Clear()
	for _, name := range []string{"person", "script", "agent", "hook"} {
		w.hub.Until("the "+name+" gets on after "+w.ledger.fault(), func() bool {
			_, done := w.progress.Load(name)
			return done
		})
	}
}
