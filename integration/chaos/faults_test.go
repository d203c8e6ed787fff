//go:build linux

package chaos

import (
	"encoding/binary"
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/lake-terminal/lake/integration/rig"
	"github.com/lake-terminal/lake/pty/holder"
	"github.com/lake-terminal/lake/pty/proctree"
	"github.com/lake-terminal/lake/transport/api"
)

type fault struct {
	name       string
	inject     func(*world, *rand.Rand)
	needsClock bool
}

func faults() []fault {
	killed := func(args ...string) func(*world, *rand.Rand) {
		return func(w *world, random *rand.Rand) { w.signalAny(random, os.Kill, args) }
	}
	stopped := func(args ...string) func(*world, *rand.Rand) {
		return func(w *world, random *rand.Rand) {
			arg := w.signalAny(random, syscall.SIGSTOP, args)
			linger(random)
			w.hub.signal(arg, syscall.SIGCONT)
		}
	}
	return []fault{
		{name: "kill the node", inject: killNodeAgainAndAgain},
		{name: "kill the host's node", inject: func(w *world, _ *rand.Rand) { w.box.killNode() }},
		{name: "kill a holder", inject: killHolder},
		{name: "kill a client", inject: killed("--exec", "--send", "--view", "--subscribe")},
		{name: "kill the MCP server", inject: killed("--mcp")},
		{name: "stop the node", inject: stopped(holder.NodeMode)},
		{name: "stop a client", inject: stopped("--exec", "--view", "--mcp")},
		{name: "stop the subscribers", inject: stopped("--subscribe")},
		{name: "race to start the node", inject: race},
		{name: "full disk", inject: fillDisk},
		{name: "read-only home", inject: protectHome},
		{name: "locked database", inject: lockDatabase},
		{name: "damaged page", inject: damagePage},
		{name: "deleted sockets", inject: deleteSockets},
		{name: "no descriptors", inject: starve},
		{name: "no PTYs", inject: exhaustTerminals},
		{name: "upgrade", inject: upgrade},
		{name: "partition", inject: func(w *world, random *rand.Rand) { w.cut(random, func() {}) }},
		{name: "half-open connection", inject: func(w *world, random *rand.Rand) { w.cut(random, w.box.killNode) }},
		{name: "clock jump", inject: jump, needsClock: true},
	}
}

// linger is how long a fault lasts.
func linger(random *rand.Rand) { time.Sleep(time.Duration(100+random.IntN(500)) * time.Millisecond) }

// perhapsKillNode makes half of the faults double ones.
func (w *world) perhapsKillNode(random *rand.Rand) {
	if linger(random); random.IntN(2) == 0 {
		w.hub.killNode()
		linger(random)
	}
}

// signalAny waits until there is a process with one of the arguments.
func (w *world) signalAny(random *rand.Rand, signal os.Signal, args []string) string {
	arg := args[random.IntN(len(args))]
	for deadline := time.Now().Add(rig.Patience); time.Now().Before(deadline); time.Sleep(time.Millisecond) {
		if found := w.hub.processes(arg); len(found) > 0 {
			for _, id := range found {
				id.Signal(signal)
			}
			return arg
		}
	}
	w.t.Fatalf("there was never a lake %s", arg)
	return ""
}

// killNodeAgainAndAgain also hits its successors as they start.
func killNodeAgainAndAgain(w *world, random *rand.Rand) {
	for range 1 + random.IntN(3) {
		w.signalAny(random, os.Kill, []string{holder.NodeMode})
		time.Sleep(time.Duration(random.IntN(80)) * time.Millisecond)
	}
}

func killHolder(w *world, random *rand.Rand) {
	live := w.ledger.live(w.hub)
	s := live[random.IntN(len(live))]
	w.ledger.with(func() { s.killed = true })
	for _, id := range w.hub.processes(holder.Mode) {
		if slices.Contains(w.hub.processes(s.id), id) {
			id.Signal(os.Kill)
		}
	}
}

func race(w *world, _ *rand.Rand) {
	w.hub.run("", "--node-stop")
	var clients sync.WaitGroup
	for range 50 {
		clients.Go(func() {
			if result := w.hub.run("", "--list"); result.Status != 0 {
				w.t.Errorf("a racing client: %+v", result)
			}
		})
	}
	clients.Wait()
	w.hub.Until("one node is left", func() bool { return len(w.hub.processes(holder.NodeMode)) == 1 })
}

func fillDisk(w *world, random *rand.Rand) {
	file, err := os.Create(w.hub.Home + "/ballast")
	w.hub.Check(err)
	for chunk := make([]byte, 1<<20); err == nil; {
		_, err = file.Write(chunk)
	}
	w.perhapsKillNode(random)
	w.hub.Check(errors.Join(file.Close(), os.Remove(file.Name())))
}

// protectHome mounts over the home, since a disk with open files cannot be remounted.
func protectHome(w *world, random *rand.Rand) {
	sh(w.t, "/", `mount --bind "$0" "$0"; mount -o remount,bind,ro "$0"`, w.hub.Home)
	w.perhapsKillNode(random)
	sh(w.t, "/", `mount -o remount,bind,rw "$0"; umount -l "$0"`, w.hub.Home)
}

func lockDatabase(w *world, random *rand.Rand) {
	cmd := exec.Command("sqlite3", "-cmd", ".timeout 20000", w.hub.Home+"/lake.db")
	in, _ := cmd.StdinPipe()
	out, _ := cmd.StdoutPipe()
	w.hub.Check(cmd.Start())
	_, _ = io.WriteString(in, "BEGIN EXCLUSIVE; SELECT 1;\nSELECT 2;\n")
	_, _ = out.Read(make([]byte, 1))
	linger(random)
	w.perhapsKillNode(random)
	_, _ = in.Close(), cmd.Wait()
}

// damagePage is on the host, whose events the hub resumes across a repair. A subscriber on
// the same machine is told that its cursor has expired.
func damagePage(w *world, random *rand.Rand) {
	lock, err := os.Open(w.box.Home + "/node.lock")
	w.box.Check(err)
	w.box.Until("no node has the database", func() bool {
		w.box.killNode()
		return unix.Flock(int(lock.Fd()), unix.LOCK_EX|unix.LOCK_NB) == nil
	})
	w.box.damageIndex(random)
	w.box.Check(lock.Close())
	w.box.Until("it has been repaired", func() bool { return w.box.run("", "--repair").Status == 0 })
	aside, _ := filepath.Glob(w.box.Home + "/lake.db.damaged-*")
	if len(aside) == 0 {
		w.t.Error("the damaged file was not kept")
	}
	for _, path := range aside {
		w.box.Check(os.Remove(path))
	}
}

func deleteSockets(w *world, random *rand.Rand) {
	sockets, _ := filepath.Glob(w.hub.Home + "/run/*/sock")
	for _, path := range append(sockets, w.hub.Home+"/run/node.sock") {
		_ = os.Remove(path)
	}
	w.perhapsKillNode(random)
}

// starve leaves the node, or each holder, with only the descriptors that it has. It lasts
// past the node's look at its processes.
func starve(w *world, random *rand.Rand) {
	var usual unix.Rlimit
	w.hub.Check(unix.Getrlimit(unix.RLIMIT_NOFILE, &usual))
	victims := w.hub.processes([]string{holder.NodeMode, holder.Mode}[random.IntN(2)])
	for _, id := range victims {
		_ = unix.Prlimit(id.PID, unix.RLIMIT_NOFILE, &unix.Rlimit{Max: usual.Max}, nil)
	}
	time.Sleep(time.Second)
	for _, id := range victims {
		_ = unix.Prlimit(id.PID, unix.RLIMIT_NOFILE, &usual, nil)
	}
}

func exhaustTerminals(w *world, random *rand.Rand) {
	sh(w.t, "/", `mount -o remount,max=1 /dev/pts`)
	if result := w.hub.run("", "--new"); !strings.Contains(result.Stderr, "no pseudo-terminal") {
		w.t.Errorf("with no PTY: %+v", result)
	}
	linger(random)
	sh(w.t, "/", `mount -o remount,max=1024,ptmxmode=666 /dev/pts`)
}

// upgrade takes a machine of its own from the earlier binary to this one, and kills the new
// node within its first milliseconds, which is when it migrates.
func upgrade(w *world, random *rand.Rand) {
	w.t.Run("upgrade", func(t *testing.T) {
		m := &machine{Lake: rig.Around(t, os.Getenv(earlierVariable))}
		k := &worker{world: &world{hub: m, ledger: w.ledger}, name: "upgrader", random: random}
		if !k.execs() || !k.types() {
			t.Fatal("the earlier Lake ran no command")
		}
		schema, old := m.sql(`PRAGMA user_version`), m.processes(holder.NodeMode)
		m.Install(rig.Binary(t, rig.Current))
		var client sync.WaitGroup
		client.Go(func() { m.run("", "--list") })
		var starting []proctree.ID
		for deadline := time.Now().Add(rig.Patience); len(starting) == 0 && time.Now().Before(deadline); {
			starting = slices.DeleteFunc(m.processes(holder.NodeMode), func(id proctree.ID) bool { return slices.Contains(old, id) })
		}
		time.Sleep(time.Duration(random.IntN(25_000)) * time.Microsecond)
		for _, id := range starting {
			id.Signal(syscall.SIGSTOP)
			if now, _ := exec.Command("sqlite3", m.Home+"/lake.db", "PRAGMA user_version").Output(); *full && strings.TrimSpace(string(now)) == schema {
				w.ledger.with(func() { w.ledger.midMigration++ })
			}
			id.Signal(os.Kill)
		}
		client.Wait()
		if !k.execs() || !k.types() {
			t.Error("the old holder takes no command")
		}
		if status := rig.JSON[api.Status](m.Lake, "--status"); status.Hosts[0].Built != rig.Current {
			t.Errorf("the node is of %d", status.Hosts[0].Built)
		}
		m.Until("nothing is lost", func() bool { return len(w.ledger.check(m)) == 0 })
	})
}

// cut drops the packets between hub and host. Now and then that outlasts the health checks.
func (w *world) cut(random *rand.Rand, meanwhile func()) {
	sh(w.t, "/", `nft add rule inet cut out tcp dport $0 drop; nft add rule inet cut out tcp sport $0 drop`, w.port)
	meanwhile()
	if linger(random); *full && random.IntN(12) == 0 {
		w.hub.Finds("box", api.HostUnreachable)
	}
	sh(w.t, "/", `nft flush chain inet cut out`)
}

// jump stays within retention, which would rightly purge what it passed.
func jump(w *world, random *rand.Rand) {
	const days = 24 * 60 * 60
	skew := random.Int64N(20*days) - 10*days
	file, err := os.OpenFile(skewFile, os.O_WRONLY, 0)
	w.hub.Check(err)
	w.hub.Check(errors.Join(binary.Write(file, binary.NativeEndian, skew), file.Close()))
	seen := rig.JSON[api.Status](w.hub.Lake, "--status", "--local-only").Hosts[0].LastSeen
	if off := time.Until(*seen) - time.Duration(skew)*time.Second; off.Abs() > rig.Patience {
		w.t.Errorf("the node's clock did not jump: it is off by %s", off)
	}
}
