package doctor

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/lake-terminal/lake/node"
	"github.com/lake-terminal/lake/node/config"
	"github.com/lake-terminal/lake/pty"
	"github.com/lake-terminal/lake/pty/detach"
	"github.com/lake-terminal/lake/pty/environ"
	"github.com/lake-terminal/lake/pty/shell"
	"github.com/lake-terminal/lake/transport"
	"github.com/lake-terminal/lake/transport/api"
)

func (e *exam) host(context.Context) {
	parts := append([]string{node.Name(), runtime.GOOS + "/" + runtime.GOARCH}, surroundings(os.DirFS("/"), e.Machine.Env)...)
	e.ok("host", "%s; Lake %s", strings.Join(parts, ", "), transport.Self().Version)
	for _, other := range e.Machine.Namesakes() {
		e.find(Warning, "PATH", "type -a lake", "%s is another program called lake, such as Lean's build tool", other)
	}
}

// surroundings names only those that leave a sign.
func surroundings(root fs.FS, env environ.List) (found []string) {
	there := func(path string) bool {
		_, err := fs.Stat(root, path)
		return err == nil
	}
	if there(".dockerenv") || there("run/.containerenv") || there("run/systemd/container") || env.Get("container")+env.Get("KUBERNETES_SERVICE_HOST") != "" {
		found = append(found, "in a container")
	}
	if release, _ := fs.ReadFile(root, "proc/sys/kernel/osrelease"); strings.Contains(strings.ToLower(string(release)), "microsoft") {
		found = append(found, "under WSL")
	}
	if env.Get("SSH_CONNECTION") != "" {
		found = append(found, "over SSH")
	}
	return found
}

func (e *exam) backends(context.Context) {
	found := node.Capabilities()
	switch err := pty.Probe(); {
	case err == nil && e.settings.Backend == api.BackendTmux && !slices.Contains(found, api.BackendTmux):
		e.find(Problem, "backends", "lake --install --with tmux", "the configured backend is tmux, which is not on PATH")
	case err == nil:
		e.ok("backends", "%s by default; capabilities: %s", e.settings.Backend, strings.Join(found, ", "))
	case runtime.GOOS == "linux":
		e.find(Problem, "backends", "sudo mount -t devpts -o ptmxmode=666 devpts /dev/pts", "process-only: %v", err)
	default:
		e.find(Problem, "backends", "lake --list", "process-only: %v", err)
	}
}

func (e *exam) shell(ctx context.Context) {
	settings := edit(filepath.Join(e.layout.Home, config.FileName))
	path, err := node.Shell(e.Machine.Env, e.settings.Shell)
	switch {
	case err != nil:
		e.find(Problem, "shell", settings, "%v", err)
	case shell.DialectOf(path) == shell.Other:
		e.find(Warning, "shell", settings, `%s has no integration, so no --exec and no exit codes. Set "shell" to bash, zsh, fish or pwsh`, path)
	case !e.Full || e.node == nil || pty.Probe() != nil:
		e.ok("shell", "%s, which Lake has an integration for; --full tries it", path)
	default:
		if err := e.tryShell(ctx); err != nil {
			e.find(Problem, "shell", "lake --name trial", "%s does not take a command: %v", path, err)
		} else {
			e.ok("shell", "%s ran a command in a new session", path)
		}
	}
}

func (e *exam) tryShell(ctx context.Context) error {
	session, err := e.node.Create(ctx, api.CreateRequest{Env: api.Words(e.Machine.Env)})
	if err != nil {
		return err
	}
	defer func() { _, _ = e.node.Kill(ctx, api.SessionRef{Session: session.ID}) }()
	result, err := e.node.Exec(ctx, api.ExecRequest{Session: session.ID, Command: api.CommandLine{Text: "echo doctor"}}, api.ExecIO{})
	if err == nil && !strings.Contains(result.Output, "doctor") {
		err = fmt.Errorf("it printed %.60q", result.Output)
	}
	return err
}

func (e *exam) logout(context.Context) {
	const linger = "loginctl enable-linger"
	user := e.Machine.Env.Get("USER")
	_, err := os.Stat("/var/lib/systemd/linger/" + user)
	switch fate := detach.Logout(); {
	case runtime.GOOS == "windows":
		e.ok("logout", "signing out of Windows ends sessions; closing a terminal does not")
	case fate == detach.Spared:
		e.ok("logout", "nothing here is set to end your processes at logout")
	case fate == detach.Scoped && err == nil && user != "":
		e.ok("logout", "sessions have scopes of their own, and your account lingers")
	case fate == detach.Scoped:
		e.find(Problem, "logout", linger, "systemd ends your sessions when your last login ends")
	default:
		e.find(Problem, "logout", linger+" && lake --node-restart", "systemd ends a login's processes, and systemd-run cannot move sessions out of it")
	}
}
