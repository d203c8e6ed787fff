package wiring

import (
	"context"
	"errors"
	"os"
	"time"

	"github.com/gofrs/flock"

	"github.com/lake-terminal/lake/node/home"
	"github.com/lake-terminal/lake/transport/api"
	"github.com/lake-terminal/lake/transport/local"
)

// ErrRunning is Serve's error when another node already serves the home.
var ErrRunning = errors.New("a node is already running for this home. Stop it with: lake --node-stop")

// lock makes this the home's only node. A lock decides, and not a dial, because
// two nodes that start together would both find nobody listening.
func lock(ctx context.Context, layout home.Layout) (*flock.Flock, error) {
	const wait, pause = 15 * time.Second, 10 * time.Millisecond
	file := flock.New(layout.Lock(), flock.SetPermissions(0o600))
	for deadline := time.Now().Add(wait); ctx.Err() == nil; time.Sleep(pause) {
		got, err := file.TryLock()
		if err != nil {
			return nil, home.Unusable(layout.Home, err)
		}
		if got {
			return file, nil
		}
		// Its holder is serving, or else is about to start or to stop.
		if conn, err := local.Dialer(layout.Socket())(ctx, ""); err == nil {
			_ = conn.Close()
			return nil, ErrRunning
		}
		if time.Now().After(deadline) {
			return nil, api.Errorf(api.CodeConflict,
				"a node that cannot be reached from here holds %s. If it is on another machine, set LAKE_HOME to a local folder", layout.Lock())
		}
	}
	return nil, ctx.Err()
}

// locked reports whether some node has the home.
func locked(layout home.Layout) bool {
	file := flock.New(layout.Lock(), flock.SetFlag(os.O_RDONLY))
	got, err := file.TryRLock()
	_ = file.Close()
	return err == nil && !got
}
