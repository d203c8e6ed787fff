package sshd

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"net"
	"os"
	"path/filepath"

	gossh "golang.org/x/crypto/ssh"
)

// agentSocket is a local socket that leads to a client's SSH agent.
type agentSocket struct {
	path     string
	listener net.Listener
	cancel   context.CancelFunc
}

func (s *Server) forwardAgent(ctx context.Context, peer gossh.Conn) (*agentSocket, error) {
	if s.opts.SocketDir == "" {
		return nil, errors.New("there is no folder for its socket")
	}
	if err := os.MkdirAll(s.opts.SocketDir, 0o700); err != nil {
		return nil, err
	}
	// A socket's whole path has to fit in about a hundred bytes.
	path := filepath.Join(s.opts.SocketDir, "a-"+rand.Text()[:8])
	listener, err := net.Listen("unix", path)
	if err != nil {
		return nil, err
	}
	// The folder is what keeps others out, and not every system has socket modes.
	_ = os.Chmod(path, 0o600)
	ctx, cancel := context.WithCancel(ctx)
	s.running.Go(func() {
		for {
			local, err := listener.Accept()
			if err != nil {
				return
			}
			s.running.Go(func() { s.relayAgent(ctx, local, peer) })
		}
	})
	return &agentSocket{path: path, listener: listener, cancel: cancel}, nil
}

// close removes the socket, and cuts off the programs that are connected to it.
func (a *agentSocket) close() {
	_ = a.listener.Close()
	a.cancel()
}

func (s *Server) relayAgent(ctx context.Context, local net.Conn, peer gossh.Conn) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	context.AfterFunc(ctx, func() { _ = local.Close() })
	remote, requests, err := peer.OpenChannel("auth-agent@openssh.com", nil)
	if err != nil {
		return
	}
	context.AfterFunc(ctx, func() { _ = remote.Close() })
	s.running.Go(func() { gossh.DiscardRequests(requests) })
	s.running.Go(func() {
		_, _ = io.Copy(remote, local)
		_ = remote.CloseWrite()
	})
	_, _ = io.Copy(local, remote)
}
