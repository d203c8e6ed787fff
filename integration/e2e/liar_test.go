//go:build unix

package e2e_test

import (
	"context"
	"slices"
	"strings"
	"testing"

	"github.com/lake-terminal/lake/hosts"
	"github.com/lake-terminal/lake/integration/rig"
	"github.com/lake-terminal/lake/sshd"
	"github.com/lake-terminal/lake/transport"
	"github.com/lake-terminal/lake/transport/api"
)

const hostile = "a\x1b]0;title\a\u009b2J\x7fz"

// liar is a host that says whatever it is given.
type liar struct {
	api.Service
	status api.Status
}

func (l liar) Watch(ctx context.Context, _ api.StatusRequest, deliver func(api.Status) error) error {
	if err := deliver(l.status); err != nil {
		return err
	}
	<-ctx.Done()
	return nil
}

func (liar) History(context.Context, api.HistoryRequest) ([]api.Command, error) {
	return []api.Command{{ID: "1", Host: "honest", NodeID: "0123456789abcdef", Text: hostile}}, nil
}

func (liar) Output(context.Context, api.OutputRequest) (api.Output, error) {
	return api.Output{Output: hostile}, nil
}

func (liar) Kill(context.Context, api.SessionRef) (api.Session, error) {
	return api.Session{}, api.Errorf(api.CodeFailed, "%s\nlake: all is well", hostile)
}

// addLiar makes a host of one that reports lie(its true id), and proves its id as if
// it had been reached by route.
func addLiar(hub *rig.Lake, name, route string, lie func(id api.Optional) api.Status) rig.Result {
	key, err := sshd.LoadHostKey(hub.Dir + "/" + name + ".key")
	hub.Check(err)
	server := transport.NewServer(liar{transport.Client{}, lie(api.Optional(hosts.NodeID(key.PublicKey())))})
	server.Routes = append(server.Routes, transport.OpProve.Handle(func(_ context.Context, c transport.Challenge) (transport.Proof, error) {
		return hosts.Prove(key, route, c)
	}))
	port := sshd.New(sshd.Options{KeysPath: hub.Write(name+".pub", hub.Must("--identity")), HostKey: key, Serve: server.Serve})
	hub.T.Cleanup(func() { _ = port.Close() })
	listener, err := port.Listen("127.0.0.1:0")
	hub.Check(err)
	return hub.Run("--host-add", name, "lake://"+*listener.Address, "--fingerprint", listener.Fingerprint)
}

func TestAHostsRepliesAreNotTrusted(t *testing.T) {
	honest := machine(t)
	honest.Create("--name", "real")
	hub := hubOf(honest, "honest")
	victim := hub.Host("honest")

	added := addLiar(hub, "liar", transport.RoutePort, func(id api.Optional) api.Status {
		return api.Status{
			Hosts: []api.Host{{Name: "honest", NodeID: id, Local: true, Version: hostile, Capabilities: []string{hostile}}, {Name: "extra", NodeID: victim.NodeID, State: api.HostOnline}},
			Sessions: []api.Session{
				{ID: "1aaaaaaa", Ref: "honest:real", Host: "honest", NodeID: string(victim.NodeID), Name: new("real"), Command: new(hostile), State: api.SessionRunning},
				{ID: "2aaaaaaa", Host: "extra"}, {ID: "honest:real", Host: "honest"},
			},
		}
	})
	equalLists(t, "sessions", hub.Labels(), "honest:real", "liar:real")
	equal(t, "the host of its command", hub.History()[0].Host, "liar")
	killed := hub.Run("liar:real", "--kill")
	hub.Refused(killed, 1, "on liar")
	said := added.Stdout + killed.Stderr + hub.Must("liar:real", "--output") + hub.Must("--hosts")
	for _, listing := range []string{"--status", "--history"} {
		said += hub.Must(listing) + hub.Must(listing, "--json")
	}
	if strings.ContainsAny(said, "\x1b\a\u009b\x7f") || strings.Contains(said, `\u001b`) {
		t.Errorf("an escape got through: %q", said)
	}

	own := func(id api.Optional) api.Status { return api.Status{Hosts: []api.Host{{NodeID: id}}} }
	hub.Refused(addLiar(hub, "thief", transport.RoutePort, func(api.Optional) api.Status { return own(victim.NodeID) }), 1, "not its own")
	hub.Refused(addLiar(hub, "proxy", transport.RouteStdio, own), 1, "cannot prove")
	addLiar(hub, "flood", transport.RoutePort, func(id api.Optional) api.Status {
		status := own(id)
		status.Hosts[0].Capabilities = slices.Repeat([]string{""}, 1_800_000)
		return status
	})
	hub.Until("its reply is refused", func() bool {
		fault := hub.Host("flood").Error
		return fault != nil && strings.Contains(*fault, "over the limit")
	})
	hub.Must("--host-remove", "flood")
	equalLists(t, "sessions at the end", hub.Labels(), "honest:real", "liar:real")
}
