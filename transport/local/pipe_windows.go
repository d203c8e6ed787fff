package local

import (
	"context"
	"crypto/sha256"
	"fmt"
	"net"
	"os"
	"strings"

	"github.com/Microsoft/go-winio"
	"golang.org/x/sys/windows"
)

// MaxPath is no real limit here, since a pipe is named by its path's hash.
const MaxPath = 32767

// Listener accepts connections from this user alone.
type Listener struct{ net.Listener }

func pipeName(path string) string {
	return fmt.Sprintf(`\\.\pipe\lake-%x`, sha256.Sum256([]byte(strings.ToLower(path))))
}

// Listen opens the pipe that stands for path.
func Listen(path string) (*Listener, error) {
	user, err := windows.GetCurrentProcessToken().GetTokenUser()
	if err != nil {
		return nil, err
	}
	ownerOnly := fmt.Sprintf("D:P(A;;GA;;;%s)", user.User.Sid)
	pipe, err := winio.ListenPipe(pipeName(path), &winio.PipeConfig{SecurityDescriptor: ownerOnly})
	if err != nil {
		return nil, err
	}
	return &Listener{pipe}, nil
}

// Reachable is always true, because nobody can delete a pipe.
func (*Listener) Reachable() bool { return true }

func dial(ctx context.Context, path string) (net.Conn, error) {
	return winio.DialPipeContext(ctx, pipeName(path))
}

// PrivateDir makes sure that dir exists. It takes the access list of its parent.
func PrivateDir(dir string) error { return os.MkdirAll(dir, 0o700) }
