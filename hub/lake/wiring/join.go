package wiring

import (
	"context"
	"crypto/rand"
	"time"

	"github.com/lake-terminal/lake/hosts"
	"github.com/lake-terminal/lake/transport"
	"github.com/lake-terminal/lake/transport/api"
)

// JoinOptions say which node to join, and as what.
type JoinOptions struct {
	// Token is from the other node's Invite.
	Token, Name string
	// Changed hears of each connection, with the name that this machine has there, and
	// of each failure.
	Changed func(name string, err error)
}

// leaveWait is how long the other node gets to copy the history.
const leaveWait = 10 * time.Second

// Join makes this node a host of another, by dialling out. It dials again after a
// drop. It returns when it is refused, or once the context has ended and it has
// taken its leave.
func (c *Client) Join(ctx context.Context, opts JoinOptions) error {
	token, err := hosts.ParseToken(opts.Token)
	if err == nil {
		err = hosts.CheckName(opts.Name)
	}
	if err != nil {
		return err
	}
	req := transport.JoinRequest{Name: opts.Name, Ticket: rand.Text()}
	const shortestPause, longestPause = 250 * time.Millisecond, 15 * time.Second
	for pause := shortestPause; ; pause = min(2*pause, longestPause) {
		seat, err := token.Join(ctx, req)
		if err == nil {
			opts.Changed(seat.Name, nil)
			pause, err = shortestPause, c.sit(ctx, seat)
		}
		if ctx.Err() != nil {
			return nil
		}
		if fault := hosts.FaultOf(err).Fault; fault == api.FaultKey || fault == api.FaultHostKey {
			return err
		}
		if opts.Changed("", err); !transport.Sleep(ctx, transport.Jitter(pause)) {
			return nil
		}
	}
}

func (c *Client) sit(ctx context.Context, seat hosts.Seat) error {
	defer func() { _ = seat.Close() }()
	defer context.AfterFunc(ctx, func() {
		time.AfterFunc(leaveWait, func() { _ = seat.Close() })
		seat.Leave()
	})()
	if err := c.lend(context.WithoutCancel(ctx), muxRequest{Route: transport.RouteRunner}, seat, seat, func() error { return nil }); err != nil {
		return err
	}
	return hosts.Faultf(api.FaultRoute, "the connection was lost")
}
