//go:build unix

package e2e_test

import (
	"bytes"
	"crypto/ed25519"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"golang.org/x/crypto/ssh"

	"github.com/lake-terminal/lake/hosts"
	"github.com/lake-terminal/lake/hub/lake"
	"github.com/lake-terminal/lake/integration/rig"
	"github.com/lake-terminal/lake/transport"
	"github.com/lake-terminal/lake/transport/api"
	"github.com/lake-terminal/lake/transport/local"
	"github.com/lake-terminal/lake/transport/mux"
)

// rights has the least that each operation needs, written apart from the node's own table.
// A * marks those that a key for one session may call.
var rights = map[transport.Right]string{
	transport.Read:    "get* list* output* wait* history* events* subscribe* status* watch* map* prove* explain hosts projects previews",
	transport.Control: "stop* kill* rename* attach* exec* send* diff* mark* create providers project launch worktrees worktree.remove preview",
	transport.Admin: "identify observe host.add host.remove invite purge identity listen authorize keys revoke link.make link.check link.use " +
		"node.info node.stop node.mux node.flag node.locate node.web node.repair",
}

func TestEveryOperationWithEveryKindOfKey(t *testing.T) {
	l := machine(t)
	mine, other := l.Create().ID, l.Create("--name", "hidden-name").ID
	address, socket := *l.Listen().Address, local.Dialer(l.Home+"/run/node.sock")
	login := func(seed []byte) (transport.Dialer, error) {
		key, _ := ssh.NewSignerFromKey(ed25519.NewKeyFromSeed(seed))
		conn, err := ssh.Dial("tcp", address, &ssh.ClientConfig{Auth: []ssh.AuthMethod{ssh.PublicKeys(key)}, HostKeyCallback: ssh.InsecureIgnoreHostKey()})
		if err != nil {
			return nil, err
		}
		t.Cleanup(func() { _ = conn.Close() })
		// This channel carries every operation, whichever it belongs to.
		channel, requests, err := conn.OpenChannel(transport.ChannelMux, nil)
		if err != nil {
			return nil, err
		}
		go ssh.DiscardRequests(requests)
		return mux.Client(channel).Dial, nil
	}
	issue := func(limits ...string) (seed []byte, fingerprint string) {
		public, private, _ := ed25519.GenerateKey(nil)
		key, _ := ssh.NewPublicKey(public)
		l.Must(append([]string{"--authorize", l.Write("key.pub", string(ssh.MarshalAuthorizedKey(key)))}, limits...)...)
		return private.Seed(), ssh.FingerprintSHA256(key)
	}
	key := func(limits ...string) transport.Dialer {
		seed, _ := issue(limits...)
		dial, err := login(seed)
		l.Check(err)
		return dial
	}

	hello, err := transport.Op[api.None, api.None]{Name: "status"}.Open(t.Context(), socket, api.None{})
	l.Check(err)
	hello.End()
	equalLists(t, "the operations", slices.Sorted(slices.Values(hello.Server.Capabilities)),
		slices.Sorted(strings.FieldsSeq(strings.ReplaceAll(strings.Join(slices.Collect(maps.Values(rights)), " "), "*", "")))...)

	for kind, c := range map[string]struct {
		dial     transport.Dialer
		right    transport.Right
		confined bool
	}{
		"a key":                             {key(), transport.Control, false},
		"a relay's key":                     {key("--allow-relay"), transport.Control, false},
		"a key with a time":                 {key("--ttl", "1h"), transport.Control, false},
		"a read-only key":                   {key("--read-only"), transport.Read, false},
		"a read-only relay's key":           {key("--read-only", "--allow-relay"), transport.Read, false},
		"a key for a session":               {key("--session", mine), transport.Control, true},
		"a read-only key for a session":     {key("--read-only", "--session", mine), transport.Read, true},
		"a read-only link or an MCP server": {nil, transport.Read, false},
	} {
		ctx := t.Context()
		if c.dial == nil {
			ctx, c.dial = lake.ReadOnly(ctx), socket
		}
		for needed, names := range rights {
			for name := range strings.FieldsSeq(names) {
				name, confinable := strings.CutSuffix(name, "*")
				// Nothing comes of these arguments if they get past the gate.
				args := fmt.Sprintf(`{"session": %q, "name": "not valid", "project": "none"}`, map[bool]string{true: other, false: "none"}[c.confined])
				if needed == transport.Admin {
					args = "null"
				}
				call, err := transport.Op[json.RawMessage, api.None]{Name: name}.Open(ctx, c.dial, json.RawMessage(args))
				l.Check(err)
				_, answer, err := call.Next()
				call.End()
				equal(t, kind+" is denied "+name, api.CodeOf(err) == api.CodeDenied, c.right < needed || c.confined && !confinable)
				if c.confined && (bytes.Contains(answer, []byte(other)) || strings.Contains(fmt.Sprint(err, string(answer)), "hidden-name")) {
					t.Errorf("%s learns of another session by %s: %s, %v", kind, name, answer, err)
				}
			}
		}
	}
	equal(t, "the other session", l.Session(other).Label()+" "+fmt.Sprint(l.Session(other).State.Live()), "hidden-name true")

	expired, _ := issue("--ttl", "1s")
	revoked, fingerprint := issue()
	l.Must("--revoke", fingerprint)
	invitation, err := hosts.ParseToken(rig.JSON[api.Invite](l, "--invite").Token)
	l.Check(err)
	for kind, seed := range map[string][]byte{"a revoked key": revoked, "an unknown key": make([]byte, ed25519.SeedSize), "an invitation": invitation.Seed} {
		_, err := login(seed)
		equal(t, kind+" gets a channel", err == nil, false)
	}
	l.Until("the expired key gets none", func() bool { _, err := login(expired); return err != nil })
}
