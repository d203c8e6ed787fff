package api

import "time"

// Status is everything at one moment. Subscribing after Cursor gives every
// later change.
type Status struct {
	Schema   int       `json:"schema"`
	Cursor   string    `json:"cursor"`
	Hosts    []Host    `json:"hosts"`
	Sessions []Session `json:"sessions"`
}

// StatusRequest chooses hosts.
type StatusRequest struct {
	LocalOnly bool `json:"local_only,omitempty"`
}

// HostOnline is the state of a host that answers.
const HostOnline = "online"

// Host is one machine's node.
type Host struct {
	Name         string     `json:"name"`
	NodeID       string     `json:"node_id"`
	Local        bool       `json:"local"`
	State        string     `json:"state"`
	Error        *string    `json:"error"`
	Via          []string   `json:"via"`
	LastSeen     *time.Time `json:"last_seen"`
	Version      string     `json:"version"`
	OS           string     `json:"os"`
	Capabilities []string   `json:"capabilities"`
	Counts       Counts     `json:"counts"`
	// PID is the local node's.
	PID *int `json:"pid"`
}

// Counts sums up a host's live sessions.
type Counts struct {
	Sessions  int `json:"sessions"`
	Running   int `json:"running"`
	Attention int `json:"attention"`
}

// Count sums up the live ones among sessions.
func Count(sessions []Session) Counts {
	var c Counts
	for _, s := range sessions {
		if !s.State.Live() {
			continue
		}
		c.Sessions++
		if s.State == SessionRunning {
			c.Running++
		}
		if s.Attention != AttentionNone {
			c.Attention++
		}
	}
	return c
}
