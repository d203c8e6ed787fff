package console

import (
	"bytes"
	"context"

	"github.com/lake-terminal/lake/hub/lake"
	"github.com/lake-terminal/lake/transport/api"
)

// Remote is the console of a login over SSH. It lasts until the context ends.
func Remote(ctx context.Context, login lake.Login) *Console {
	c := &Console{In: login.Stdin, Out: login.Stdout, Err: login.Stderr, Raw: login.Stdout, Env: login.Env}
	c.Interrupts = func() <-chan struct{} { return login.Interrupt }
	if login.Terminal {
		c.Out, c.Err, c.OutIsTerminal = lines{login.Stdout}, lines{login.Stderr}, true
		c.Terminal = remoteTerminal{login}
		c.Interrupts = func() <-chan struct{} { return typedInterrupts(ctx, login) }
	}
	return c
}

// typedInterrupts is for a client whose terminal is raw, where Ctrl-C is a byte.
func typedInterrupts(ctx context.Context, login lake.Login) <-chan struct{} {
	presses := make(chan struct{}, 1)
	go func() {
		for buf := make([]byte, 256); ctx.Err() == nil; {
			n, err := login.Stdin.Read(buf)
			if bytes.IndexByte(buf[:n], 0x03) >= 0 {
				offer(presses, struct{}{})
			}
			if err != nil {
				return
			}
		}
	}()
	return presses
}

type remoteTerminal struct{ login lake.Login }

func (t remoteTerminal) Size() api.Size { return t.login.Size.Clamp() }

func (t remoteTerminal) Seize() (Seized, error) {
	return Seized{In: t.login.Stdin, Out: t.login.Stdout, Resized: t.login.Resized, Release: func() {}}, nil
}
