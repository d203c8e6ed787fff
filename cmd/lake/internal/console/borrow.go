package console

import (
	"io"
	"sync"
)

// Borrow seizes the terminal for a while, after which the console goes on being used.
// A read cannot be called off, so from here on one goroutine reads for everyone, and a
// key that is pressed after the release reaches whoever reads next.
func (c *Console) Borrow() (Seized, error) {
	seized, err := c.Terminal.Seize()
	if err != nil {
		return seized, err
	}
	typed, released := make(chan []byte), make(chan struct{})
	go func(in io.Reader) {
		defer close(typed)
		for {
			buf := make([]byte, 4096)
			n, err := in.Read(buf)
			if typed <- buf[:n]; err != nil {
				return
			}
		}
	}(seized.In)
	c.In = &relay{typed: typed}
	c.Terminal = relayed{c.Terminal, c.In}
	release := seized.Release
	seized.In, seized.Release = &relay{typed: typed, ended: released}, sync.OnceFunc(func() { close(released); release() })
	return seized, nil
}

// relay reads what was typed, until it is ended.
type relay struct {
	typed <-chan []byte
	ended <-chan struct{}
	rest  []byte
}

func (r *relay) Read(p []byte) (int, error) {
	for open := true; len(r.rest) == 0; {
		select {
		case r.rest, open = <-r.typed:
		case <-r.ended:
			open = false
		}
		if !open {
			return 0, io.EOF
		}
	}
	n := copy(p, r.rest)
	r.rest = r.rest[n:]
	return n, nil
}

// relayed is a terminal whose keys come from a relay.
type relayed struct {
	Terminal
	in io.Reader
}

func (t relayed) Seize() (Seized, error) {
	seized, err := t.Terminal.Seize()
	seized.In = t.in
	return seized, err
}
