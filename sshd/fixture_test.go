package sshd

import (
	"context"
	"crypto/ed25519"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"
	gossh "golang.org/x/crypto/ssh"

	"github.com/lake-terminal/lake/transport"
	"github.com/lake-terminal/lake/transport/api"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// patience only turns a hang into a failure.
const patience = 30 * time.Second

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// must is for calls that are not what a test is about.
func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func receive[T any](t *testing.T, c <-chan T) (v T) {
	t.Helper()
	select {
	case v = <-c:
	case <-time.After(patience):
		t.Fatalf("no %T came", v)
	}
	return v
}

func newKey() gossh.Signer {
	_, private, err := ed25519.GenerateKey(nil)
	return must(gossh.NewSignerFromKey(must(private, err)))
}

func lineFor(key gossh.Signer) string {
	return strings.TrimSpace(string(gossh.MarshalAuthorizedKey(key.PublicKey())))
}

// fixture is a server on a loopback port. Its commands are "cat", "panic" and
// "hold", which lasts until it is cancelled. Any other prints and exits with 3.
type fixture struct {
	*Server
	t               *testing.T
	dir, address    string
	logins, refused chan api.EventData
	runs            chan Invocation
	cancelled       chan struct{}
}

func start(t *testing.T, tune ...func(*Server)) *fixture {
	t.Helper()
	// A test's own folder has too long a name for a socket.
	dir := must(os.MkdirTemp("", "sshd"))
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	f := &fixture{t: t, dir: dir, logins: make(chan api.EventData, 100), refused: make(chan api.EventData, 100),
		runs: make(chan Invocation, 100), cancelled: make(chan struct{}, 100)}
	f.Server = New(Options{
		KeysPath: filepath.Join(dir, "authorized_keys"), HostKey: newKey(), SocketDir: filepath.Join(dir, "run"),
		Run: f.run,
		Serve: func(ctx context.Context, channel string, stream io.ReadWriteCloser, g transport.Grant) {
			_, _ = fmt.Fprintln(stream, channel, g.Who)
			<-ctx.Done()
			f.cancelled <- struct{}{}
		},
		Event: func(kind string, data api.EventData) {
			if kind == api.EventSSHLogin {
				f.logins <- data
			} else {
				f.refused <- data
			}
		},
	})
	for _, change := range tune {
		change(f.Server)
	}
	t.Cleanup(func() { check(t, f.Close()) })
	f.address = *must(f.Listen("0")).Address
	return f
}

func (f *fixture) run(ctx context.Context, inv Invocation) int {
	f.runs <- inv
	switch inv.Command {
	case "cat":
		_, _ = io.Copy(inv.Stdout, inv.Stdin)
		return 0
	case "panic":
		panic("a bug")
	case "hold":
		<-ctx.Done()
		f.cancelled <- struct{}{}
		return 0
	}
	_, _ = io.WriteString(inv.Stdout, "out\n")
	_, _ = io.WriteString(inv.Stderr, "err\n")
	return 3
}

func (f *fixture) authorize(options string) gossh.Signer {
	key := newKey()
	must(f.Authorize(api.AuthorizeRequest{Keys: options + " " + lineFor(key)}))
	return key
}

func (f *fixture) writeKeys(text string) {
	check(f.t, os.WriteFile(f.opts.KeysPath, []byte(text), 0o600))
}

func (f *fixture) config(auth ...gossh.AuthMethod) *gossh.ClientConfig {
	return &gossh.ClientConfig{User: "anyone", Auth: auth, HostKeyCallback: gossh.FixedHostKey(f.opts.HostKey.PublicKey())}
}

func (f *fixture) dial(keys ...gossh.Signer) (*gossh.Client, error) {
	client, err := gossh.Dial("tcp", f.address, f.config(gossh.PublicKeys(keys...)))
	if err == nil {
		f.t.Cleanup(func() { _ = client.Close() })
	}
	return client, err
}

func (f *fixture) refuses(key gossh.Signer, why error) {
	f.t.Helper()
	if _, err := f.dial(key); err == nil {
		f.t.Fatalf("let in, though %v", why)
	}
	equal(f.t, receive(f.t, f.refused).Reason, why.Error())
}

// grantOf also shows that a connection is alive.
func (f *fixture) grantOf(client *gossh.Client) transport.Grant {
	f.t.Helper()
	session, err := client.NewSession()
	check(f.t, err)
	check(f.t, session.Run("cat"))
	return receive(f.t, f.runs).Grant
}

func awaitEnd(t *testing.T, conn gossh.Conn) {
	t.Helper()
	done := make(chan error, 1)
	go func() { done <- conn.Wait() }()
	_ = receive(t, done)
}
