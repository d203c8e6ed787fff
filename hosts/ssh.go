package hosts

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"time"

	"github.com/lake-terminal/lake/transport"
	"github.com/lake-terminal/lake/transport/api"
)

const (
	// maxNoise bounds what a login may print before Lake answers.
	maxNoise = 1 << 20
	// notFound is what the remote script says when it finds no Lake.
	notFound = "lake-not-found"
)

// sshCommand runs a POSIX script there, whatever the login shell, so the script has
// no single quote, newline or backslash. It overrides only those of the user's
// settings that would spoil a plain pipe, or lend the host something of ours.
func sshCommand(ctx context.Context, target, script string, options ...string) *exec.Cmd {
	args := append([]string{
		"-T", "-x", "-e", "none", "-o", "ClearAllForwardings=yes", "-o", "RemoteCommand=none", "-o", "ControlMaster=no",
		"-o", "PermitLocalCommand=no", "-o", fmt.Sprint("ConnectTimeout=", int(connectWait.Seconds())),
	}, options...)
	return exec.CommandContext(ctx, "ssh", append(args, "--", target, "sh -c '"+script+"'")...)
}

func remotePath(path string) string {
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		path = "$HOME/" + rest
	}
	return `"` + path + `"`
}

// stdioScript asks each candidate what it is, since Lean's build tool is a lake too.
func stdioScript(lake string) string {
	var places []string
	if lake != "" {
		places = append(places, remotePath(lake))
	}
	if lake == "" || lake == "lake" {
		for _, dir := range []string{"", "~/.local/bin/", "~/go/bin/", "~/bin/", "/usr/local/bin/", "/usr/bin/", "/opt/homebrew/bin/", "/home/linuxbrew/.linuxbrew/bin/"} {
			places = append(places, remotePath(dir+"lake"))
		}
	}
	return `for l in ` + strings.Join(places, " ") + `; do case $("$l" --version 2>/dev/null </dev/null) in "lake "*) exec "$l" --stdio;; esac; done; ` +
		`echo ` + notFound + ` >&2; exit 127`
}

// process is a running ssh, as a connection.
type process struct {
	io.Reader
	io.Writer
	close func()
}

func (p process) Close() error {
	p.close()
	return nil
}

func (d Dialer) dialSSH(ctx context.Context, spec api.HostSpec) (io.ReadWriteCloser, error) {
	forwarding := "-a"
	if spec.ForwardAgent {
		forwarding = "-A"
	}
	life, end := context.WithCancel(context.WithoutCancel(ctx))
	cmd := sshCommand(life, spec.Target, stdioScript(spec.Lake), "-o", "BatchMode=yes", forwarding)
	// A jump host's ssh does not inherit BatchMode, so it gets nowhere to ask either.
	cmd.Env = append(os.Environ(), "SSH_AUTH_SOCK="+d.AgentSocket(), "SSH_ASKPASS_REQUIRE=never")
	withoutTerminal(cmd)
	var said lastWords
	cmd.Stderr, cmd.WaitDelay = &said, time.Second
	in, badIn := cmd.StdinPipe()
	out, badOut := cmd.StdoutPipe()
	if err := errors.Join(badIn, badOut, cmd.Start()); err != nil {
		end()
		return nil, Faultf(api.FaultName, "cannot run ssh: %v. Install OpenSSH's client, or use a lake:// target", err)
	}
	reader := bufio.NewReader(out)
	conn := process{Reader: reader, Writer: in, close: sync.OnceFunc(func() {
		end()
		_ = cmd.Wait() // what it said tells more than its status
	})}
	defer context.AfterFunc(ctx, conn.close)()
	if skipTo(reader, transport.StdioGreeting) {
		return conn, nil
	}
	// Its last words may still be on their way.
	time.AfterFunc(time.Second, end)
	_ = in.Close()
	_, _ = io.Copy(io.Discard, io.LimitReader(reader, maxNoise))
	conn.close()
	return nil, sshFault(spec, said.String())
}

// skipTo reads up to the end of a mark, and reports whether there was one.
func skipTo(r *bufio.Reader, mark string) bool {
	var seen []byte
	for range maxNoise {
		c, err := r.ReadByte()
		if err != nil {
			return false
		}
		if seen = append(seen[max(len(seen)-len(mark)+1, 0):], c); string(seen) == mark {
			return true
		}
	}
	return false
}

// lastWords keeps the end of what a program says.
type lastWords struct {
	mu   sync.Mutex
	text []byte
}

func (w *lastWords) Write(p []byte) (int, error) {
	const kept = 4 << 10
	w.mu.Lock()
	defer w.mu.Unlock()
	w.text = append(w.text, p...)
	w.text = bytes.Clone(w.text[max(len(w.text)-kept, 0):])
	return len(p), nil
}

func (w *lastWords) String() string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return string(w.text)
}

// sshFault reads OpenSSH's messages, which are not translated.
func sshFault(spec api.HostSpec, said string) *Error {
	lines := strings.FieldsFunc(said, func(c rune) bool { return c == '\r' || c == '\n' })
	find := func(parts ...string) string {
		for i := len(lines) - 1; i >= 0; i-- {
			for _, part := range parts {
				if strings.Contains(lines[i], part) {
					return fmt.Sprintf("%.200s", strings.TrimRight(lines[i], ". "))
				}
			}
		}
		return ""
	}
	switch target := spec.Target; {
	case find(notFound) != "":
		return Faultf(api.FaultMissing, "ssh works, but there is no Lake on %s. Install it with: lake --host-install %s", target, spec.Name)
	case find("IDENTIFICATION HAS CHANGED", "REVOKED HOST KEY") != "":
		return Faultf(api.FaultHostKey, "WRONG HOST KEY: that of %s is not the one in known_hosts. Someone may be in between. See ssh's warning with: ssh %[1]s", target)
	case find("Host key verification failed") != "":
		fault := Faultf(api.FaultHostKey, "the key of %s is not in known_hosts. Confirm it once with: ssh %[1]s", target)
		fault.Unconfirmed = true
		return fault
	case find("Could not resolve hostname") != "":
		return Faultf(api.FaultName, "the name does not resolve (%s). Check its spelling, and ~/.ssh/config", find("Could not resolve hostname"))
	case find("Permission denied (", "Too many authentication failures") != "":
		return Faultf(api.FaultKey, "%s accepts none of your keys, and Lake never prompts. Load one with ssh-add, or install one with: ssh-copy-id %[1]s", target)
	case find("bad configuration option", "Bad owner or permissions") != "":
		return Faultf(api.FaultName, "ssh cannot read its settings (%s). Fix that file", find("Bad configuration option", "Bad owner or permissions", "bad configuration option"))
	case find("lake: ") != "":
		return Faultf(api.FaultMissing, "Lake on %s said %q. If it is older, upgrade it with: lake --host-install %s", target, find("lake: "), spec.Name)
	case len(lines) == 0:
		return Faultf(api.FaultRoute, "no answer from Lake on %s. Try it by hand: ssh %[1]s lake --version", target)
	}
	return Faultf(api.FaultRoute, "no route to %s (%s). Check that it is on, with: ssh %[1]s", spec.Target, find(""))
}
