//go:build linux

package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"time"

	"github.com/shirou/gopsutil/v3/process"

	"github.com/lake-terminal/lake/hosts"
	client "github.com/lake-terminal/lake/hub/lake"
	"github.com/lake-terminal/lake/sshd"
	"github.com/lake-terminal/lake/transport"
	"github.com/lake-terminal/lake/transport/api"
)

const sessionsEach = 5

// idleHost is a node's port with no node behind it, so that thousands fit in one process.
type idleHost struct {
	transport.Client
	status api.Status
}

func (h idleHost) Watch(ctx context.Context, _ api.StatusRequest, deliver func(api.Status) error) error {
	if err := deliver(h.status); err != nil {
		return err
	}
	<-ctx.Done()
	return nil
}

func (w *world) startIdleHost(name string) (*sshd.Server, error) {
	key, err := sshd.LoadHostKey(w.homeOf(name))
	if err != nil {
		return nil, err
	}
	host := idleHost{status: api.Status{Hosts: []api.Host{{Name: name, NodeID: api.Optional(hosts.NodeID(key.PublicKey())), Cursor: "0123456789ab.1"}}}}
	for i := range sessionsEach {
		host.status.Sessions = append(host.status.Sessions, api.Session{ID: fmt.Sprint(i, "aaaaaaa"), Host: name, State: api.SessionIdle, Cwd: "/src/project", Shell: "/bin/bash"})
	}
	server := transport.NewServer(host)
	server.Routes = append(server.Routes, transport.OpProve.Handle(func(_ context.Context, c transport.Challenge) (transport.Proof, error) {
		return hosts.Prove(key, transport.RoutePort, c)
	}))
	return sshd.New(sshd.Options{KeysPath: w.dir + "/hub.pub", HostKey: key, Serve: server.Serve}), nil
}

// crowdStatus times the status of a hub with so many hosts, and tells what they cost it.
func crowdStatus(count int) func(*world, keeper) (float64, error) {
	return func(w *world, _ keeper) (float64, error) {
		ctx := context.Background()
		identity, err := w.run(w.lake, "--identity")
		hub, failure := client.Connect(ctx, client.Options{Home: w.dir + "/lake", Executable: w.lake})
		if err = cmp.Or(err, failure, os.WriteFile(w.dir+"/hub.pub", []byte(identity), 0o600)); err != nil {
			return 0, err
		}
		var ports []*sshd.Server
		defer func() {
			for _, port := range ports {
				_ = port.Close()
			}
		}()
		each, err := w.growthOfNode(count, func() error {
			for i := range count {
				name := fmt.Sprint("h", i)
				port, err := w.startIdleHost(name)
				if err != nil {
					return err
				}
				ports = append(ports, port)
				listener, err := port.Listen("127.0.0.1:0")
				if err == nil {
					_, err = hub.AddHost(ctx, api.HostSpec{Name: name, Target: "lake://" + *listener.Address, Fingerprint: listener.Fingerprint})
				}
				if err != nil {
					return err
				}
			}
			return nil
		})
		pid, failure := w.nodePID()
		if err = cmp.Or(err, failure); err != nil {
			return 0, err
		}
		idle, err := (&process.Process{Pid: int32(pid)}).Percent(12 * time.Second)
		if err != nil {
			return 0, err
		}
		fmt.Fprintf(os.Stderr, "  the hub takes %.2f MiB for each host, and idles at %.1f%% of a core\n", each, idle)
		return w.timeStatus(count * sessionsEach)
	}
}

func (w *world) nodePID() (int, error) {
	status, err := report[api.Status](w, "--status", "--local-only")
	if err != nil {
		return 0, err
	}
	return *status.Hosts[0].PID, nil
}

// growthOfNode is how much the node's own memory grows for each host that is added.
// Its share of the binary's pages is left out, since other nodes would lower that.
func (w *world) growthOfNode(count int, add func() error) (float64, error) {
	pid, err := w.nodePID()
	if err != nil {
		return 0, err
	}
	before, unread := sum([]int{pid}, "smaps_rollup", "Pss_Anon:")
	if err := cmp.Or(unread, add()); err != nil {
		return 0, err
	}
	after, err := sum([]int{pid}, "smaps_rollup", "Pss_Anon:")
	return (after - before) / 1024 / float64(count), err
}
