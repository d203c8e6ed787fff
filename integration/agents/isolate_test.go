//go:build linux

package agents

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/lake-terminal/lake/integration/rig"
)

// insideVariable tells the test binary that it is the copy in the namespaces.
const insideVariable = "LAKE_TEST_ISOLATED"

// What the namespaces' own /tmp holds.
const (
	packages   = "/tmp/agents"
	lakeBinary = "/tmp/lake"
	testBinary = "/tmp/test"
	nodeFolder = "/tmp/node"
)

// enter gives the agents a private /tmp, where some keep files whatever TMPDIR
// says. The shell stays as process 1, to reap orphans.
const enter = `ip link set lo up && mount --bind . "$0/agents" && mount --rbind "$0" /tmp && cd /tmp || exit
"$@"
exit $?`

var namespaces = []string{"--map-root-user", "--net", "--pid", "--fork", "--mount-proc", "--kill-child"}

func TestMain(m *testing.M) {
	if os.Getenv(insideVariable) != "" {
		rig.Prebuilt(rig.Current, lakeBinary)
	}
	rig.Main(m)
}

// isolated runs the body of a top-level test in a copy of the test binary that has
// its own network, processes and /tmp. Whatever the agents start dies with it.
func isolated(t *testing.T, needs []provider, body func(*machine)) {
	t.Helper()
	if os.Getenv(insideVariable) != "" {
		body(newMachine(t, needs))
		return
	}
	for _, p := range needs {
		if strings.HasPrefix(p.program, "extra/") && os.Getenv("LAKE_TEST_ALL_AGENTS") == "" {
			t.Skip("only make test-agents runs " + p.name)
		}
		if _, err := os.Stat(p.program); err != nil {
			rig.Lacking(t, p.name+" (npm ci in integration/agents)")
		}
	}
	unshare := rig.Need(t, "unshare")
	if output, err := exec.Command(unshare, append(namespaces, rig.Need(t, "ip"), "link", "set", "lo", "up")...).CombinedOutput(); err != nil {
		rig.Lacking(t, "user, network and PID namespaces: "+string(output))
	}
	tmp := furnish(t)
	t.Parallel()

	ctx, cancel := context.WithTimeout(t.Context(), 5*rig.Patience)
	defer cancel()
	cmd := exec.CommandContext(ctx, unshare, append(namespaces, "sh", "-c", enter, tmp, testBinary, "-test.v", "-test.run=^"+t.Name()+"$")...)
	cmd.Env = []string{insideVariable + "=1", "PATH=/usr/bin:/bin:/usr/sbin:/sbin", "CI=" + os.Getenv("CI")}
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	output, err := cmd.CombinedOutput()
	switch {
	case err == nil && strings.Contains(string(output), "--- SKIP: "+t.Name()+" "):
		t.Skipf("%s", output)
	case err != nil || !strings.Contains(string(output), "--- PASS: "+t.Name()+" "):
		t.Fatalf("in the namespaces: %v\n%s", err, output)
	}
}

// furnish makes the folder that becomes /tmp.
func furnish(t *testing.T) string {
	t.Helper()
	node, err := exec.LookPath("node")
	if err != nil {
		rig.Lacking(t, "node")
	}
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	tmp := t.TempDir()
	outside := func(path string) string { return filepath.Join(tmp, strings.TrimPrefix(path, "/tmp")) }
	check(os.Mkdir(outside(packages), 0o700))
	check(os.Mkdir(outside(nodeFolder), 0o700))
	check(os.Symlink(node, outside(nodeFolder+"/node")))
	check(os.Link(rig.Binary(t, rig.Current), outside(lakeBinary)))
	// Go may keep the test binary on another file system, and a copy made by this
	// process could be held open for writing by a parallel test's fork.
	self, err := os.Executable()
	check(err)
	check(exec.Command(rig.Need(t, "cp"), self, outside(testBinary)).Run())
	return tmp
}
