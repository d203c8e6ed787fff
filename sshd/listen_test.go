package sshd

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/lake-terminal/lake/transport/api"
)

func TestAddressForms(t *testing.T) {
	for address, want := range map[string]string{
		"2222": "127.0.0.1 2222", "lake": "127.0.0.1 5253", "box": "box 5253", "0.0.0.0:lake": "0.0.0.0 5253",
		"10.0.0.1": "10.0.0.1 5253", ":22": " 22", "::1": "::1 5253", "[::1]": "::1 5253", "[::1]:7": "::1 7",
		"": "invalid", "70000": "invalid", "-1": "invalid", "box:": "invalid", "box:ssh": "invalid", "me@box": "invalid", "[]": "invalid",
	} {
		host, port, err := splitAddress(address)
		got := fmt.Sprintf("%s %d", host, port)
		if err != nil {
			got = string(api.CodeOf(err))
		}
		if got != want {
			t.Errorf("%q gives %q, want %q", address, got, want)
		}
	}
}

func TestMovingThePort(t *testing.T) {
	f := start(t)
	key := f.authorize("")
	client := must(f.dial(key))
	want := api.Listener{Address: new(f.address), Fingerprint: fingerprint(f.opts.HostKey.PublicKey()), Keys: 1}
	equal(t, must(f.Listen("0")), want)
	equal(t, must(f.Listen(f.address)), want)

	taken := must(net.Listen("tcp", "127.0.0.1:0"))
	_, err := f.Listen(taken.Addr().String())
	if api.CodeOf(err) != api.CodeConflict || !strings.Contains(err.Error(), "lake --listen") {
		t.Errorf("Listen = %v", err)
	}
	equal(t, f.Listener(), want)
	must(f.dial(key))

	check(t, taken.Close())
	f.address = *must(f.Listen(taken.Addr().String())).Address
	must(f.dial(key))
	f.grantOf(client)

	check(t, must(client.NewSession()).Start("hold"))
	equal(t, must(f.Listen(api.ListenOff)).Address, nil)
	awaitEnd(t, client)
	receive(t, f.cancelled)
}

func TestSamePortOnAnOverlappingHost(t *testing.T) {
	// It listens beyond loopback, so it runs again in a network of its own.
	const inside = "LAKE_TEST_OWN_NETWORK"
	if os.Getenv(inside) == "" {
		isolated := func(args ...string) *exec.Cmd {
			cmd := exec.Command("unshare", append([]string{"-rn", "sh", "-c", `ip link set lo up && exec "$@"`, "sh"}, args...)...)
			cmd.Env = []string{inside + "=1", "PATH=/usr/bin:/bin:/usr/sbin:/sbin"}
			return cmd
		}
		if err := isolated("true").Run(); err != nil && os.Getenv("CI") == "" {
			t.Skipf("missing: unshare, ip or network namespaces (%v)", err)
		}
		if output, err := isolated(must(os.Executable()), "-test.run=^"+t.Name()+"$").CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, output)
		}
		return
	}
	f := start(t)
	wide := strings.Replace(f.address, "127.0.0.1", "0.0.0.0", 1)
	equal(t, *must(f.Listen(wide)).Address, wide)
	equal(t, *must(f.Listen(f.address)).Address, f.address)
	must(f.dial(f.authorize("")))
}
