//go:build unix

package pty

import (
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"golang.org/x/sys/unix"
)

// child is a terminal's program.
type child struct {
	pid    int
	exited chan struct{}
	status int // set before exited closes
}

// spawn starts a program on a terminal, and calls ended once it has exited. From then
// on this process adopts orphans and reaps every child that it has.
func spawn(p Program, tty uintptr, attributes *syscall.SysProcAttr, ended func()) (*child, error) {
	if err := adoptOrphans(); err != nil {
		return nil, err
	}
	deaths := make(chan os.Signal, 1)
	signal.Notify(deaths, unix.SIGCHLD)
	if p.Umask != nil {
		defer unix.Umask(unix.Umask(*p.Umask))
	}
	pid, err := syscall.ForkExec(p.Path, p.Args, &syscall.ProcAttr{Dir: p.Dir, Env: p.Env, Files: []uintptr{tty, tty, tty}, Sys: attributes})
	if err != nil {
		return nil, fmt.Errorf("cannot start %s in %s: %w. Choose another with --shell or --cwd", p.Path, p.Dir, err)
	}
	c := &child{pid: pid, exited: make(chan struct{})}
	go c.reap(deaths, ended)
	return c, nil
}

func (c *child) reap(deaths <-chan os.Signal, ended func()) {
	pending := c.pid
	for range deaths {
		for {
			var status unix.WaitStatus
			pid, err := unix.Wait4(-1, &status, unix.WNOHANG, nil)
			if errors.Is(err, unix.EINTR) {
				continue
			}
			if pid <= 0 {
				break
			}
			if pid == pending {
				if pending, c.status = 0, status.ExitStatus(); status.Signaled() {
					c.status = 128 + int(status.Signal())
				}
				close(c.exited)
				ended()
			}
		}
	}
}
