package node

import (
	"context"
	"crypto/rand"
	"strings"
	"unicode"

	"github.com/lake-terminal/lake/transport/api"
)

// maxName is the longest name of a session, in bytes.
const maxName = 64

func checkName(name string, r *rules) error {
	unfit := func(c rune) bool {
		return !unicode.IsLetter(c) && !unicode.IsNumber(c) && !unicode.IsMark(c) && !strings.ContainsRune("-_.+@/", c)
	}
	var fault string
	switch {
	case r.text(name) != name:
		return api.Errorf(api.CodeInvalid, "that name looks like a secret, and would be masked. Choose another")
	case name == "" || len(name) > maxName:
		fault = "it must be 1 to 64 bytes long"
	case name[0] == '-':
		fault = "it would read as a flag"
	case api.IsSessionID(name):
		fault = "it would read as a session's id"
	case name == "explain":
		fault = "that word is Lake's own"
	case strings.ContainsFunc(name, unfit):
		fault = "it may hold only letters, digits and - _ . + @ /"
	default:
		return nil
	}
	return api.Errorf(api.CodeInvalid, "%.70q cannot be a session's name: %s. Choose another", name, fault)
}

// claim reserves a name until release is called. If a live session has the name,
// that session is returned instead.
func (n *Node) claim(ctx context.Context, name string) (owner *target, release func(), err error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	for n.creating[name] != nil {
		other := n.creating[name]
		n.mu.Unlock()
		select {
		case <-other:
		case <-ctx.Done():
		}
		if n.mu.Lock(); ctx.Err() != nil {
			return nil, nil, ctx.Err()
		}
	}
	for _, e := range n.sessions {
		if s := &e.state.Session; s.State.Live() && s.Label() == name {
			return &target{e.state, e}, nil, nil
		}
	}
	done := make(chan struct{})
	n.creating[name] = done
	return nil, func() {
		n.mu.Lock()
		defer n.mu.Unlock()
		delete(n.creating, name)
		close(done)
	}, nil
}

func errNameTaken(name string) error {
	return api.Errorf(api.CodeConflict, "a live session is already called %q. Attach to it with: lake %s, or choose another name", name, name)
}

// newID is a digit and 7 random letters and digits: 38 bits, so that a clash
// within a machine's history is too unlikely to check for.
func newID() string {
	var first [1]byte
	_, _ = rand.Read(first[:]) // never fails
	return string('0'+first[0]%10) + strings.ToLower(rand.Text()[:7])
}

// Rename implements api.Sessions.
func (n *Node) Rename(ctx context.Context, req api.RenameRequest) (api.Session, error) {
	rules, err := n.Privacy.rules()
	if err == nil {
		err = checkName(req.Name, rules)
	}
	if err != nil {
		return api.Session{}, err
	}
	t, err := n.reach(ctx, req.Session)
	if err != nil {
		return api.Session{}, err
	}
	owner, release, err := n.claim(ctx, req.Name)
	switch {
	case err != nil:
		return api.Session{}, err
	case owner != nil && owner.entry == t.entry:
		return n.view(t.State, rules), nil
	case owner != nil:
		return api.Session{}, errNameTaken(req.Name)
	}
	defer release()
	state, err := t.entry.holder.Rename(ctx, req.Name)
	if err != nil {
		return api.Session{}, err
	}
	n.update(t.entry, state)
	return n.view(state, rules), nil
}
