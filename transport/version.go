package transport

import (
	"runtime/debug"
	"strconv"
	"sync"
	"time"

	"github.com/lake-terminal/lake/transport/api"
)

// Set by the linker.
var (
	// Version is this build's, for people to read.
	Version = "0.1.0"
	// built orders builds: the time of the source, in Unix seconds.
	built string
)

// The protocol only grows, so these change only if that promise is broken.
const (
	protocol       = 1
	oldestProtocol = 1
)

// Hello opens each direction of a stream.
type Hello struct {
	Protocol int `json:"protocol"`
	// Oldest is the oldest protocol that the sender still speaks.
	Oldest  int    `json:"oldest,omitempty"`
	Version string `json:"version,omitempty"`
	// Built is the time of the sender's source in Unix seconds, or 0 if unknown.
	Built int64 `json:"built,omitempty"`
	// Capabilities are the operations that a server offers on this stream.
	Capabilities []string `json:"capabilities,omitempty"`
}

// Self describes this build.
func Self() Hello {
	return Hello{Protocol: protocol, Oldest: oldestProtocol, Version: Version, Built: buildTime()}
}

// NewerThan reports whether h is known to be a later build than other.
func (h Hello) NewerThan(other Hello) bool { return other.Built != 0 && h.Built > other.Built }

var buildTime = sync.OnceValue(func() int64 {
	if seconds, err := strconv.ParseInt(built, 10, 64); err == nil {
		return seconds
	}
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, setting := range info.Settings {
			if setting.Key != "vcs.time" {
				continue
			}
			if t, err := time.Parse(time.RFC3339, setting.Value); err == nil {
				return t.Unix()
			}
		}
	}
	return 0
})

// compatible names the side to upgrade when two cannot talk.
func compatible(client, server Hello) error {
	switch {
	case client.Protocol < server.Oldest:
		return api.Errorf(api.CodeUnsupported, "this side (Lake %s) is too old for the other (%s). Upgrade this one, the client", client.Version, server.Version)
	case server.Protocol < client.Oldest:
		return api.Errorf(api.CodeUnsupported, "the other side (Lake %s) is too old for this one (%s). Upgrade that one, the node", server.Version, client.Version)
	}
	return nil
}
