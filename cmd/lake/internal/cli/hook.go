package cli

import (
	"context"
	"io"
	"os"
	"os/signal"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/lake-terminal/lake/cmd/lake/internal/console"
	"github.com/lake-terminal/lake/hub/lake/wiring"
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
	time.AfterFunc(stuckLimit, func() { os.Exit(0) })
	payload := &payloadReader{in: a.In}
	go payload.enforceLimit()
	harmlessly(a, func() error {
		if len(args) == 0 {
			return usagef("--hook needs a provider. Write: lake --hook claude")
		}
		return wiring.ReportHook(context.Background(), wiring.Options{}, args[0], payload, func() { payload.done.Store(true) })
	})
	return 0
}

// payloadReader is stdin, and how far the hook has got with it.
type payloadReader struct {
	in    io.Reader
	bytes atomic.Int64
	done  atomic.Bool
}

func (p *payloadReader) Read(buf []byte) (int, error) {
	n, err := p.in.Read(buf)
	p.bytes.Add(int64(n))
	return n, err
}

// enforceLimit spares a small payload that has come whole, since it is then a busy
// machine that keeps the hook, and giving up would gain nothing.
func (p *payloadReader) enforceLimit() {
	const small, recheck = 1 << 20, 5 * time.Millisecond
	for time.Sleep(payloadLimit); !p.done.Load(); time.Sleep(recheck) {
		if p.bytes.Load() > small || !console.InputReady() {
			os.Exit(0)
		}
	}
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
