package cli

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/lake-terminal/lake/hub/lake"
	"github.com/lake-terminal/lake/node/agent"
	"github.com/lake-terminal/lake/pty/proctree"
	"github.com/lake-terminal/lake/transport/api"
)

const (
	// payloadLimit is when a hook gives up on its payload. With the wait for the node,
	// that stays within 250 ms.
	payloadLimit = 170 * time.Millisecond
	// stuckLimit is for the rest, which waits for nothing unless a disk hangs. It is
	// long, so that a machine which is merely busy loses no record.
	stuckLimit = 2 * time.Second
)

// hookMain is the whole of `lake --hook`. An agent may read any status but 0, or
// anything on stdout, as an order, so neither is possible here.
func (a *app) hookMain(args []string) int {
	signal.Ignore(syscall.SIGPIPE)
	limit := time.AfterFunc(payloadLimit, func() { os.Exit(0) })
	harmlessly(a, func() error {
		if len(args) == 0 {
			return usagef("--hook needs a provider. Write: lake --hook claude")
		}
		hook, err := agent.ReadHook(args[0], a.In, a.Env)
		if hook == nil {
			return err
		}
		limit.Reset(stuckLimit)
		settings, _ := loadSettings() // a broken file gives the defaults
		o := hook.Observation(agent.Here(settings.Agents))
		self, _ := proctree.Identify(os.Getpid())
		o.Observer = api.ProcessID(self)
		return lake.Report(context.Background(), lake.Options{}, o)
	})
	return 0
}

func harmlessly(a *app, do func() error) {
	defer func() {
		if recover() != nil {
			a.say("the hook met a bug in Lake, and recorded nothing. Please report it")
		}
	}()
	if err := do(); err != nil {
		a.say("%v", err)
	}
}
