//go:build unix

package pty

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"

	"github.com/lake-terminal/lake/transport/api"
	"github.com/lake-terminal/lake/transport/quick"
)

// lastOutput bounds what is read after the program's exit, when a child that it
// left behind may still be writing. It is more than a terminal can buffer.
const lastOutput = 256 << 10

type terminal struct {
	master *os.File
	raw    syscall.RawConn
	// The program's end stays open here, to ask how much input is unread.
	slave *os.File
	pid   int

	exited chan struct{}
	status int // set before exited closes

	// Used by the one reader.
	into      []byte
	filled    int
	fill      func(fd uintptr) bool
	afterExit int
}

// Start runs a program on a new terminal. From then on this process adopts the
// program's orphans and reaps every child that it has, so it must be a process
// that does nothing else.
func Start(p Program) (Terminal, error) {
	master, slave, err := open()
	if err != nil {
		return nil, fmt.Errorf("cannot open a pseudo-terminal: %w. End some sessions, or raise the system's limit", err)
	}
	t := &terminal{master: master, slave: slave, exited: make(chan struct{})}
	t.fill = t.fillFrom // bound once, so that reading allocates nothing
	if err := t.start(p); err != nil {
		return nil, errors.Join(err, t.Close())
	}
	return t, nil
}

// open returns a master that Go's poller watches, so that no thread blocks on it.
func open() (master, slave *os.File, err error) {
	blocking, slave, err := pty.Open()
	if err != nil {
		return nil, nil, err
	}
	fd, err := unix.FcntlInt(blocking.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	if err = errors.Join(err, blocking.Close()); err == nil {
		err = unix.SetNonblock(fd, true)
	}
	if err != nil {
		return nil, nil, errors.Join(err, slave.Close())
	}
	return os.NewFile(uintptr(fd), "pty"), slave, nil
}

func (t *terminal) start(p Program) (err error) {
	if t.raw, err = t.master.SyscallConn(); err != nil {
		return err
	}
	if err := errors.Join(t.Resize(p.Size), t.control(eraseWholeCharacters), adoptOrphans()); err != nil {
		return err
	}
	deaths := make(chan os.Signal, 1)
	signal.Notify(deaths, unix.SIGCHLD)
	if p.Umask != nil {
		defer unix.Umask(unix.Umask(*p.Umask))
	}
	tty := t.slave.Fd()
	t.pid, err = syscall.ForkExec(p.Path, p.Args, &syscall.ProcAttr{
		Dir: p.Dir, Env: p.Env, Files: []uintptr{tty, tty, tty},
		Sys: &syscall.SysProcAttr{Setsid: true, Setctty: true},
	})
	if err != nil {
		return fmt.Errorf("cannot start %s in %s: %w. Choose another with --shell or --cwd", p.Path, p.Dir, err)
	}
	go t.reap(deaths)
	return nil
}

func eraseWholeCharacters(fd int) error {
	modes, err := modesOf(fd)
	if err != nil {
		return err
	}
	modes.Iflag |= unix.IUTF8
	return unix.IoctlSetTermios(fd, setTermios, modes)
}

func (t *terminal) reap(deaths <-chan os.Signal) {
	pending := t.pid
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
				pending = 0
				t.finish(status)
			}
		}
	}
}

func (t *terminal) finish(status unix.WaitStatus) {
	t.status = status.ExitStatus()
	if status.Signaled() {
		t.status = 128 + int(status.Signal())
	}
	close(t.exited)
	// This wakes the reader. It fails only if the terminal is closed already.
	_ = t.master.SetReadDeadline(time.Unix(1, 0))
}

func (t *terminal) Read(p []byte) (int, error) {
	t.into, t.filled = p, 0
	err := t.raw.Read(t.fill)
	if errors.Is(err, os.ErrDeadlineExceeded) && t.afterExit < lastOutput {
		_ = t.raw.Control(func(fd uintptr) { t.fill(fd) })
		t.afterExit += t.filled
	}
	if t.filled == 0 {
		return 0, io.EOF
	}
	return t.filled, nil
}

// fillFrom reads until nothing is left, since a terminal gives 4 KiB at a time
// and everything downstream pays by the batch. After a small read, such as an
// echoed key, another would only add delay.
func (t *terminal) fillFrom(fd uintptr) (done bool) {
	for read := quick.Read; t.filled < len(t.into); read = unix.Read {
		n, err := read(int(fd), t.into[t.filled:])
		switch {
		case errors.Is(err, unix.EINTR):
		case errors.Is(err, unix.EAGAIN):
			return t.filled > 0
		case n <= 0:
			return true
		default:
			if t.filled += n; t.filled <= quick.Small {
				return true
			}
		}
	}
	return true
}

func (t *terminal) Write(p []byte) (int, error) { return t.master.Write(p) }

func (t *terminal) TryWrite(p []byte) (written int) {
	_ = t.control(func(fd int) (err error) {
		written, err = quick.Write(fd, p)
		return err
	})
	return max(written, 0)
}

func (t *terminal) control(do func(fd int) error) (err error) {
	if closed := t.raw.Control(func(fd uintptr) { err = do(int(fd)) }); closed != nil {
		return closed
	}
	return err
}

func (t *terminal) Resize(size api.Size) error {
	return t.control(func(fd int) error {
		return unix.IoctlSetWinsize(fd, unix.TIOCSWINSZ, &unix.Winsize{Col: uint16(size.Cols), Row: uint16(size.Rows)})
	})
}

func (t *terminal) Close() error { return errors.Join(t.slave.Close(), t.master.Close()) }

func (t *terminal) PID() int { return t.pid }

func (t *terminal) Wait() int {
	<-t.exited
	return t.status
}

func (t *terminal) Foreground() (group int) {
	_ = t.control(func(fd int) (err error) {
		group, err = unix.IoctlGetInt(fd, unix.TIOCGPGRP)
		return err
	})
	return group
}

func (t *terminal) Discipline() (d Discipline) {
	_ = t.control(func(fd int) error {
		modes, err := modesOf(fd)
		if err == nil {
			d = Discipline{
				Canonical: modes.Lflag&unix.ICANON != 0, Echo: modes.Lflag&unix.ECHO != 0, MaxLine: maxLine,
				Erase: modes.Cc[unix.VERASE], EraseWord: modes.Cc[unix.VWERASE],
				EraseLine: modes.Cc[unix.VKILL], Interrupt: modes.Cc[unix.VINTR],
			}
		}
		return err
	})
	return d
}

func (t *terminal) Unread() int {
	fd := int(t.slave.Fd())
	// Linux hands typed bytes over in the background; polling makes it finish.
	_, _ = unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}, 0)
	n, _ := unix.IoctlGetInt(fd, countUnread)
	return n
}

func (t *terminal) Device() uint64 { return DeviceOf(t.slave) }

// DeviceOf identifies the terminal that f is open on, or gives 0.
func DeviceOf(f *os.File) uint64 {
	info, err := f.Stat()
	if err != nil || info.Mode()&os.ModeCharDevice == 0 {
		return 0
	}
	stat, ok := info.Sys().(*syscall.Stat_t)
	if !ok {
		return 0
	}
	return uint64(stat.Rdev) //nolint:unconvert // narrower on macOS
}
