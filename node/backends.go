package node

import (
	"cmp"
	"os"
	"os/exec"
	"runtime"
	"sync"
	"time"

	"github.com/lake-terminal/lake/pty"
	"github.com/lake-terminal/lake/pty/holder"
	"github.com/lake-terminal/lake/transport/api"
)

// Capabilities are what this machine can do just now.
func Capabilities() []string {
	found := []string{"ssh", api.BackendProcess, api.BackendHook}
	if pty.Probe() == nil {
		found = append(found, pty.Backend)
		if _, err := exec.LookPath("tmux"); err == nil && runtime.GOOS != "windows" {
			found = append(found, api.BackendTmux)
		}
	}
	for _, manager := range [][2]string{{"systemd", "/run/systemd/system"}, {"launchd", "/sbin/launchd"}} {
		if _, err := os.Stat(manager[1]); err == nil {
			found = append(found, manager[0])
		}
	}
	return found
}

// capabilities keeps a status from probing the machine each time.
type capabilities struct {
	mu    sync.Mutex
	found []string
	at    time.Time
}

func (c *capabilities) get() []string {
	const fresh = time.Minute
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.found == nil || time.Since(c.at) > fresh {
		c.found, c.at = Capabilities(), time.Now()
	}
	return append([]string{}, c.found...)
}

// chooseBackend settles what keeps a new session's terminal.
func chooseBackend(spec *holder.Spec, asked string, env environment) error {
	spec.Session.Backend = pty.Backend
	switch asked = cmp.Or(asked, api.BackendNative); {
	case asked == api.BackendNative, asked == pty.Backend:
	case asked == api.BackendTmux && runtime.GOOS != "windows":
		if spec.Session.Backend, spec.Tmux = asked, env.findProgram("tmux", "/"); spec.Tmux == "" {
			return api.Errorf(api.CodeUnsupported, "the tmux backend needs tmux on PATH. Get it with: lake --install --with tmux, or use --backend native")
		}
	default:
		return api.Errorf(api.CodeInvalid, "this machine has no backend %.40q. Use --backend native, or see them with: lake --doctor", asked)
	}
	return nil
}

// Shell gives the one that a session would run for someone with this environment.
func Shell(env []string, configured string) (string, error) {
	return environment(env).findShell(configured, "/")
}
