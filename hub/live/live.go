// Package live keeps a dashboard current. It waits for the node to tell of a change,
// and takes up again after an outage.
//
// It is not part of Lake's Go API.
package live

import (
	"context"
	"slices"
	"time"

	"github.com/lake-terminal/lake/transport"
	"github.com/lake-terminal/lake/transport/api"
)

const (
	retryPause = 300 * time.Millisecond
	// frameRest bounds what a flood of output costs.
	frameRest = 60 * time.Millisecond
)

// Status delivers each status, and tells of each outage, until the context ends.
func Status(ctx context.Context, node api.Reporter, deliver func(api.Status), lost func(error)) {
	for told := false; ctx.Err() == nil; transport.Sleep(ctx, retryPause) {
		err := node.Watch(ctx, api.StatusRequest{}, func(status api.Status) error {
			told = false
			deliver(status)
			return nil
		})
		if !told && ctx.Err() == nil {
			told = true
			lost(err)
		}
	}
}

// Picture is a session's screen, or else a note of why there is none.
type Picture struct {
	Size api.Size `json:"size"`
	Rows [][]Run  `json:"rows"`
	Note string   `json:"note,omitempty"`
}

// Look gives a session's screen once it is unlike the version given, with its own.
func Look(ctx context.Context, node api.Terminals, ref, unlike string) (p Picture, version string, err error) {
	output, err := node.Output(ctx, api.OutputRequest{Session: ref, Screen: true, Raw: true, Unlike: unlike})
	if err != nil {
		return Picture{Rows: [][]Run{}, Note: err.Error()}, "", err
	}
	return Picture{Size: output.Size, Rows: squeeze(Runs(output.Output))}, output.Version, nil
}

// squeeze leaves one of each run of empty rows, and none at the end, since a tile has few.
func squeeze(rows [][]Run) [][]Run {
	rows = slices.CompactFunc(rows, func(a, b []Run) bool { return len(a)+len(b) == 0 })
	if last := len(rows) - 1; last >= 0 && len(rows[last]) == 0 {
		return rows[:last]
	}
	return rows
}

// Screen delivers a session's screen as it changes, until the session or the context
// ends. It is no attach: it resizes nothing, and does not count as someone looking.
func Screen(ctx context.Context, node api.Terminals, ref string, deliver func(Picture)) {
	for version, outage := "", false; ; {
		picture, next, err := Look(ctx, node, ref, version)
		if ctx.Err() != nil {
			return
		}
		down := api.CodeOf(err) == api.CodeUnavailable
		if !down || !outage {
			deliver(picture)
		}
		if version, outage = next, down; down {
			transport.Sleep(ctx, retryPause)
		} else if version == "" || !transport.Sleep(ctx, frameRest) {
			return
		}
	}
}
