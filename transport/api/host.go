package api

import (
	"context"
	"encoding/json"
	"strings"
	"time"
)

// Optional is text that is null in JSON while it is unknown.
type Optional string

// MarshalJSON implements json.Marshaler.
func (o Optional) MarshalJSON() ([]byte, error) {
	if o == "" {
		return []byte("null"), nil
	}
	return json.Marshal(string(o))
}

// The states of a host. An incompatible one answers, but cannot be used.
const (
	HostOnline       = "online"
	HostConnecting   = "connecting"
	HostUnreachable  = "unreachable"
	HostIncompatible = "incompatible"
)

// Fault says for programs what is wrong with a host.
type Fault string

// The faults of a host.
const (
	// FaultName is a name that does not resolve.
	FaultName Fault = "name"
	// FaultRoute is a machine that is off or out of reach, or a connection that broke.
	FaultRoute Fault = "route"
	// FaultKey is a machine that does not let this one in.
	FaultKey Fault = "key"
	// FaultHostKey is a machine whose own key is unconfirmed, or has changed.
	FaultHostKey Fault = "host_key"
	// FaultMissing is a machine where no Lake answers.
	FaultMissing Fault = "missing"
	FaultVersion Fault = "version"
	// FaultIdentity is a node whose id is not its own, or not its alone.
	FaultIdentity Fault = "identity"
)

// Host is one machine's node.
type Host struct {
	// Name is what goes before the colon in a session's reference.
	Name   string   `json:"name"`
	NodeID Optional `json:"node_id"`
	Local  bool     `json:"local"`
	State  string   `json:"state"`
	Error  *string  `json:"error"`
	Fault  Fault    `json:"fault,omitempty"`
	// Via are the relays that it is reached through, nearest first, and Path their ids.
	Via          []string   `json:"via"`
	Path         []string   `json:"path,omitempty"`
	LastSeen     *time.Time `json:"last_seen"`
	LatencyMS    *float64   `json:"latency_ms"`
	Version      Optional   `json:"version"`
	Built        int64      `json:"built,omitempty"`
	OS           Optional   `json:"os"`
	Arch         Optional   `json:"arch"`
	Capabilities []string   `json:"capabilities"`
	Counts       *Counts    `json:"counts"`
	// PID is the local node's.
	PID *int `json:"pid"`
	// Instance differs for each run of a node, which tells clones apart.
	Instance string `json:"instance,omitempty"`
	// Cursor is the position in its own events that its sessions are current to.
	Cursor string `json:"cursor,omitempty"`
	// Runner is set for a host that dialled in.
	Runner bool `json:"runner,omitempty"`
	// Added is how it was added here, if it was.
	Added *HostSpec `json:"added,omitempty"`
	// SameAs is the name under which this same node is shown.
	SameAs string `json:"same_as,omitempty"`
}

// CapabilityNotify is that of a host with a command or a webhook of its own.
const CapabilityNotify = "notify"

// LocalHost names this machine, whatever else it is called.
const LocalHost = "local"

// SplitRef parts HOST:SESSION. The host is "" if there is none.
func SplitRef(ref string) (host, session string) {
	if host, session, found := strings.Cut(ref, ":"); found && host != "" && !strings.ContainsAny(ref, " \t\n=\"'") {
		return host, session
	}
	return "", ref
}

// JoinRef is the reverse of SplitRef.
func JoinRef(host, session string) string {
	if host == "" {
		return session
	}
	return host + ":" + session
}

// HostSpec says how to reach another machine.
type HostSpec struct {
	Name string `json:"name"`
	// Target is what ssh takes, or lake://host[:port] for a node's own port.
	Target string `json:"target"`
	// Lake is the binary there, for a target of ssh's.
	Lake string `json:"lake,omitempty"`
	// Fingerprint is the pinned host key of a node's own port.
	Fingerprint string `json:"fingerprint,omitempty"`
	// Relay shows that machine's own hosts too.
	Relay bool `json:"relay,omitempty"`
	// ForwardAgent lets its sessions use this machine's SSH agent.
	ForwardAgent bool `json:"forward_agent,omitempty"`
	// Clipboard lets its sessions reach the clipboard of an attached terminal.
	Clipboard bool `json:"clipboard,omitempty"`
}

// HostRef names a host.
type HostRef struct {
	Name string `json:"name"`
}

// InviteRequest asks for a token that lets runners join this node.
type InviteRequest struct {
	// The defaults are an hour, and one use.
	Expires time.Time `json:"expires,omitzero"`
	Uses    int       `json:"uses,omitempty"`
	// Address is where runners dial, if that is not where the node listens.
	Address string `json:"address,omitempty"`
}

// Invite is a token, which is shown once and not stored.
type Invite struct {
	Token       string    `json:"token"`
	Fingerprint string    `json:"fingerprint"`
	Addresses   []string  `json:"addresses"`
	ExpiresAt   time.Time `json:"expires_at"`
	Uses        int       `json:"uses"`
}

// Hosts keeps the other machines that a node shows.
type Hosts interface {
	// Hosts gives this machine and every other, also those that are another's second name.
	Hosts(context.Context, None) ([]Host, error)
	// AddHost tests a host and saves it. One that is off or has no Lake is saved too,
	// with its fault. Adding a name again with the same target changes its options.
	AddHost(context.Context, HostSpec) (Host, error)
	RemoveHost(context.Context, HostRef) (Host, error)
}
