package attach

import (
	"io"
	"sync"
	"time"

	"github.com/lake-terminal/lake/pty/keys"
)

const (
	// escapeWait is how long a lone Escape is held, in case it starts a sequence.
	escapeWait = 15 * time.Millisecond
	// sequenceWait is how long the rest of a sequence may take to come.
	sequenceWait = 500 * time.Millisecond
	// maxHeld is longer than any key.
	maxHeld = 64
)

// keyboard routes what is typed: to the session, to a view, or after the prefix
// to the visit. Keys for a session are written by the goroutine that read them,
// which keeps echo quick.
type keyboard struct {
	prefix string
	// commands gives the key after the prefix. Later keys wait for a new route.
	commands chan string
	// keys are for a view.
	keys chan keys.Token
	// closed closes when the terminal does.
	closed chan struct{}

	mu      sync.Mutex
	session io.Writer
	view    bool
	// pending is what has no route yet, or may be the start of a key.
	pending  []byte
	overdue  *time.Timer
	prefixed bool
	pasting  bool
	stopped  bool
}

func newKeyboard(in io.Reader, prefix keys.Key) *keyboard {
	k := &keyboard{
		prefix: string(prefix.Bytes(keys.Encoding{})), commands: make(chan string, 1),
		keys: make(chan keys.Token, 4096), closed: make(chan struct{}),
	}
	k.overdue = time.AfterFunc(time.Hour, func() { k.change(func() { k.route(true) }) })
	k.overdue.Stop()
	go k.read(in)
	return k
}

func (k *keyboard) read(in io.Reader) {
	buf := make([]byte, 16<<10)
	for {
		n, err := in.Read(buf)
		k.change(func() { k.pending = append(k.pending, buf[:n]...) })
		if err != nil {
			k.close()
			return
		}
	}
}

// change applies something under the lock, and routes what then can be.
func (k *keyboard) change(apply func()) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if !k.stopped {
		apply()
		k.route(false)
	}
}

// sendTo routes keys to a session. With nil they wait.
func (k *keyboard) sendTo(session io.Writer) {
	k.change(func() {
		// What a view left unread was typed for whatever comes next.
		var unread []byte
		for len(k.keys) > 0 {
			unread = append(unread, <-k.keys...)
		}
		k.session, k.view, k.pending = session, false, append(unread, k.pending...)
	})
}

func (k *keyboard) sendToView() { k.change(func() { k.session, k.view = nil, true }) }

func (k *keyboard) close() {
	k.change(func() {
		k.stopped, k.session, k.view = true, nil, false
		close(k.closed)
		close(k.keys)
	})
}

// route passes on each whole key, and the last piece too if it is overdue.
func (k *keyboard) route(overdue bool) {
	var typed []byte
	session := k.session
	for len(k.pending) > 0 && (k.session != nil || k.view) {
		token, whole := keys.Split(k.pending)
		if !whole && !overdue && token[0] == 0x1b && len(token) < maxHeld {
			k.overdue.Reset(map[bool]time.Duration{true: escapeWait, false: sequenceWait}[len(token) == 1])
			break
		}
		k.pending = k.pending[len(token):]
		if !k.view {
			typed = append(typed, k.filter(token)...)
		} else if len(k.keys) < cap(k.keys) && !token.IsReport() {
			k.keys <- append(keys.Token{}, token...)
		}
	}
	if len(k.pending) == 0 {
		k.overdue.Stop()
	}
	if len(typed) > 0 {
		_, _ = session.Write(typed) // the display meets the same failure
	}
}

// filter gives what the session should get for a key.
func (k *keyboard) filter(token keys.Token) []byte {
	key := token.Legacy()
	switch {
	case key == keys.PasteStart || key == keys.PasteEnd:
		k.pasting, k.prefixed = key == keys.PasteStart, false
	case k.pasting:
	case token.IsReport():
		// The program never saw the prefix go down, so it must not see it go up.
		if _, final, _ := token.CSI(); k.prefixed && final == 'u' && token[2] != '?' {
			return nil
		}
	case key == k.prefix:
		if k.prefixed = !k.prefixed; k.prefixed {
			return nil
		}
	case k.prefixed:
		k.prefixed, k.session = false, nil
		select {
		case k.commands <- key:
		default: // the visit has ended with the last one unread
		}
		return nil
	}
	return token
}
