package holder

import (
	"context"
	"path/filepath"
	"sync"
	"time"

	"github.com/lake-terminal/lake/transport"
	"github.com/lake-terminal/lake/transport/local"
)

// farewell is how long clients get to take a session's last output.
const farewell = 10 * time.Second

// door is the holder's socket, which comes back if it is deleted.
type door struct {
	dir    string
	server *transport.Server
	active sync.WaitGroup

	mu       sync.Mutex
	listener *local.Listener
	closed   bool
}

func (d *door) open() error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.closed || d.listener != nil && d.listener.Reachable() {
		return nil
	}
	if d.listener != nil {
		_ = d.listener.Close()
	}
	if err := local.PrivateDir(filepath.Dir(d.dir)); err != nil {
		return err
	}
	listener, err := local.Listen(SocketIn(d.dir))
	if err != nil {
		return err
	}
	d.listener = listener
	d.active.Go(func() { d.server.Accept(context.Background(), listener, &d.active) })
	return nil
}

func (d *door) close() {
	d.mu.Lock()
	d.closed = true
	_ = d.listener.Close()
	d.mu.Unlock()
	left, cancel := context.WithTimeout(context.Background(), farewell)
	go func() {
		d.active.Wait()
		cancel()
	}()
	<-left.Done()
}
