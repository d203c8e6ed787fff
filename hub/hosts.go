package hub

import (
	"context"
	"errors"
	"io"
	"slices"

	"github.com/lake-terminal/lake/hosts"
	"github.com/lake-terminal/lake/transport/api"
)

// Hosts implements api.Hosts.
func (h *Hub) Hosts(ctx context.Context, _ api.None) ([]api.Host, error) {
	members := h.settled(ctx, false)
	status, err := h.status(ctx, nil)
	for _, m := range members {
		status.Hosts = append(status.Hosts, m.describe(ctx))
	}
	return status.Hosts, err
}

func (h *Hub) linkNamed(name string) *link {
	h.mu.Lock()
	defer h.mu.Unlock()
	if i := slices.IndexFunc(h.links, func(l *link) bool { return l.spec.Name == name }); i >= 0 {
		return h.links[i]
	}
	return nil
}

// AddHost implements api.Hosts.
func (h *Hub) AddHost(ctx context.Context, spec api.HostSpec) (api.Host, error) {
	if err := hosts.Check(spec); err != nil {
		return api.Host{}, err
	}
	h.Wake()
	if err := h.checkUnclaimed(&spec); err != nil {
		return api.Host{}, err
	}
	conn, failure := h.dialer.Dial(ctx, spec)
	err := ctx.Err()
	if err == nil && failure != nil {
		err = refusal(spec, hosts.FaultOf(failure))
	}
	var l *link
	if err == nil {
		l, err = h.save(ctx, spec, conn, failure)
	}
	if err != nil {
		if conn != nil {
			_ = conn.Close()
		}
		return api.Host{}, err
	}
	var added api.Host
	h.Changed.Until(ctx, 2*greetWait, func() bool {
		added = h.describeLink(ctx, l)
		return added.State != api.HostConnecting
	})
	return added, nil
}

func (h *Hub) describeLink(ctx context.Context, l *link) api.Host {
	members := h.members(ctx)
	if i := slices.IndexFunc(members, func(m member) bool { return m.link == l }); i >= 0 {
		return members[i].describe(ctx)
	}
	return api.Host{Name: l.spec.Name}
}

// checkUnclaimed lets a host be added again, which keeps its pinned key.
func (h *Hub) checkUnclaimed(spec *api.HostSpec) error {
	switch old := h.linkNamed(spec.Name); {
	case spec.Name == h.Name:
		return api.Errorf(api.CodeConflict, "%s is this machine's own name. Choose another", spec.Name)
	case old == nil:
	case old.spec.Target != spec.Target:
		return api.Errorf(api.CodeConflict, "there is already a host called %s. Choose another name, or first run: lake --host-remove %[1]s", spec.Name)
	case spec.Fingerprint == "":
		spec.Fingerprint = old.spec.Fingerprint
	}
	return nil
}

// refusal is nil for the faults that a host is saved with: it is off, or has no Lake yet.
func refusal(spec api.HostSpec, fault *hosts.Error) error {
	message := oneLine(fault.Message)
	switch {
	case fault.Unconfirmed:
		return &api.Error{Code: api.CodeUnconfirmed, Message: message, Detail: fault.Fingerprint}
	case fault.Fault == api.FaultRoute, fault.Fault == api.FaultMissing && !hosts.IsPort(spec):
		return nil
	}
	return errors.New(spec.Name + " was not added: " + message)
}

// save starts a link with the outcome of its first attempt.
func (h *Hub) save(ctx context.Context, spec api.HostSpec, conn io.ReadWriteCloser, failure error) (*link, error) {
	h.editing.Lock()
	defer h.editing.Unlock()
	err := h.checkUnclaimed(&spec)
	if err == nil {
		err = h.Storage.PutHost(ctx, spec)
	}
	if err != nil {
		return nil, err
	}
	l, old := h.newLink(spec), h.linkNamed(spec.Name)
	if failure != nil {
		l.fail(failure)
	}
	h.alter(func() {
		at := slices.IndexFunc(h.links, func(other *link) bool { return other == old || other.runner })
		if at < 0 {
			at = len(h.links)
		}
		h.links = slices.Insert(h.links, at, l)
		h.dropLocked(old)
		h.start(func() { l.keep(conn) })
	})
	return l, nil
}

func (h *Hub) dropLocked(l *link) {
	if l != nil {
		l.remove()
		h.links = slices.DeleteFunc(h.links, func(other *link) bool { return other == l })
	}
}

// drop takes a link out of the view for good.
func (h *Hub) drop(l *link, reason string) {
	h.alter(func() {
		if l.ctx.Err() == nil {
			h.Emit(api.EventHostLeft, api.EventData{Name: l.spec.Name, Reason: reason})
		}
		h.dropLocked(l)
	})
}

// RemoveHost implements api.Hosts.
func (h *Hub) RemoveHost(ctx context.Context, ref api.HostRef) (api.Host, error) {
	h.editing.Lock()
	defer h.editing.Unlock()
	l := h.linkNamed(ref.Name)
	switch {
	case l == nil:
		return api.Host{}, api.Errorf(api.CodeNotFound, "no host %.64q was added here. See them with: lake --hosts", ref.Name)
	case l.runner:
		return api.Host{}, api.Errorf(api.CodeConflict, "%s is a runner, and would dial in again. Revoke its token, whose fingerprint is in: lake --events --type ssh.login", ref.Name)
	}
	removed := h.describeLink(ctx, l)
	if err := h.Storage.DeleteHost(ctx, ref.Name); err != nil {
		return api.Host{}, err
	}
	h.drop(l, "it was removed")
	return removed, nil
}
