package web

import (
	"context"
	"net/url"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"github.com/lake-terminal/lake/hub/web/voice"
	"github.com/lake-terminal/lake/transport/api"
)

// heard is what the page is told. The first has neither field, and says to start.
type heard struct {
	Text  string     `json:"text,omitempty"`
	Error *api.Error `json:"error,omitempty"`
}

// serveVoice takes sound as binary messages, until a text one says that it is over.
func (s *Server) serveVoice(ctx context.Context, conn *websocket.Conn, query url.Values) {
	if err := s.dictate(ctx, conn, query.Get("session")); err != nil {
		_ = wsjson.Write(ctx, conn, heard{Error: coded(err)}) // the page may have gone
	}
	_ = conn.Close(websocket.StatusNormalClosure, "")
}

func (s *Server) dictate(ctx context.Context, conn *websocket.Conn, session string) error {
	if readOnly(ctx) {
		return api.Errorf(api.CodeDenied, "this link is read-only, so it takes no dictation. Get a full one with: lake --web")
	}
	transcriber, err := s.Voice(ctx, session)
	if err != nil {
		return err
	}
	const maxBehind = 16
	phrases := make(chan []byte, maxBehind)
	go func() {
		defer close(phrases)
		for splitter, last := new(voice.Splitter), false; !last; {
			kind, sound, err := conn.Read(ctx)
			if err != nil {
				return
			}
			var found [][]byte
			if last = kind == websocket.MessageText; last {
				found = splitter.End()
			} else {
				found = splitter.Add(sound)
			}
			for _, phrase := range found {
				select {
				case phrases <- phrase:
				case <-ctx.Done():
				}
			}
		}
	}()
	err = wsjson.Write(ctx, conn, heard{})
	for phrase := range phrases {
		var text string
		if err == nil {
			text, err = transcriber.Transcribe(ctx, phrase)
		}
		if err == nil && text != "" {
			err = wsjson.Write(ctx, conn, heard{Text: text})
		}
		if err != nil {
			break
		}
	}
	return err
}
