// Package local connects processes of one user on one machine: a Unix socket
// with a check of the peer, or an owner-only named pipe on Windows. Either is
// named by a path.
//
// It is not part of Lake's Go API.
package local

import (
	"context"
	"errors"
	"io"
	"io/fs"

	"github.com/lake-terminal/lake/transport"
	"github.com/lake-terminal/lake/transport/api"
)

// Dialer reaches the server at path. When nothing answers there, its error has
// the code api.CodeUnavailable.
func Dialer(path string) transport.Dialer {
	return func(ctx context.Context, _ string) (io.ReadWriteCloser, error) {
		conn, err := dial(ctx, path)
		switch {
		case err == nil:
			return conn, nil
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case errors.Is(err, fs.ErrPermission):
			return nil, api.Errorf(api.CodeDenied,
				"not allowed to connect to %s. Run lake as the user who owns it. From an agent's sandbox, use Lake's MCP tools, such as lake_exec, which run outside it", path)
		}
		return nil, api.Errorf(api.CodeUnavailable, "nothing answers at %s (%v). See what runs with: lake --list", path, rootCause(err))
	}
}

func rootCause(err error) error {
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return err
}
