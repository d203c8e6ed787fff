package web

import (
	"context"
	"encoding/json"
	"net/url"
	"strconv"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"github.com/lake-terminal/lake/transport/api"
)

// A terminal's socket carries output and keys as binary messages, and these as text.
type (
	fromTerminal struct {
		Resize *api.Size `json:"resize"`
		// Drawn says that one more message of output has been drawn.
		Drawn bool `json:"drawn"`
	}
	toTerminal struct {
		api.Update
		Error *api.Error `json:"error,omitempty"`
	}
)

// A browser takes all that a socket brings, however slowly it draws. So only maxUndrawn
// messages, of at most maxMessage bytes, are sent ahead.
const maxUndrawn, maxMessage = 32, 16 << 10

func (s *Server) serveTerminal(ctx context.Context, conn *websocket.Conn, query url.Values) {
	number := func(name string) int { n, _ := strconv.Atoi(query.Get(name)); return n } // a bad size is the usual one
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	attachment, err := s.Service.Attach(ctx, api.AttachRequest{
		Session: query.Get("session"), Size: api.Size{Cols: number("cols"), Rows: number("rows")}, ReadOnly: !query.Has("typing"),
		Unseen: readOnly(ctx), // a guest's look does not answer for the owner's
	})
	if err == nil {
		defer func() { _ = attachment.Close() }()
		undrawn := make(chan struct{}, maxUndrawn)
		go func() { defer cancel(); relayKeys(ctx, conn, attachment, undrawn) }()
		err = relayOutput(ctx, conn, attachment, undrawn)
	}
	if err != nil {
		_ = wsjson.Write(ctx, conn, toTerminal{Error: coded(err)}) // the page may have gone
	}
	_ = conn.Close(websocket.StatusNormalClosure, "")
}

func relayOutput(ctx context.Context, conn *websocket.Conn, from api.Attachment, undrawn chan<- struct{}) error {
	for {
		update, err := from.Next()
		if err == nil && update.Data == nil {
			err = wsjson.Write(ctx, conn, toTerminal{Update: update})
		}
		for data := update.Data; len(data) > 0 && err == nil; data = data[min(len(data), maxMessage):] {
			select {
			case undrawn <- struct{}{}:
				err = conn.Write(ctx, websocket.MessageBinary, data[:min(len(data), maxMessage)])
			case <-ctx.Done():
				err = ctx.Err()
			}
		}
		if err != nil || update.Ended != nil {
			return err
		}
	}
}

// relayKeys drops the attachment's errors, which relayOutput meets too.
func relayKeys(ctx context.Context, conn *websocket.Conn, to api.Attachment, undrawn <-chan struct{}) {
	for {
		var message fromTerminal
		switch kind, data, err := conn.Read(ctx); {
		case err != nil:
			return
		case kind == websocket.MessageBinary:
			_, _ = to.Write(data)
		case json.Unmarshal(data, &message) != nil:
			return
		case message.Resize != nil:
			_ = to.Resize(*message.Resize)
		case message.Drawn && len(undrawn) > 0:
			<-undrawn
		}
	}
}
