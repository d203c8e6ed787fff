package web

import (
	"context"
	"encoding/json"
	"errors"
	"net/url"
	"sync"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"github.com/lake-terminal/lake/hub/live"
	"github.com/lake-terminal/lake/transport"
	"github.com/lake-terminal/lake/transport/api"
)

// request starts an operation. With no Op, it cancels the one with that ID.
type request struct {
	ID   int             `json:"id"`
	Op   string          `json:"op"`
	Args json.RawMessage `json:"args"`
}

// reply is an operation's result, or one item of its stream.
type reply struct {
	ID    int             `json:"id"`
	Value json.RawMessage `json:"value,omitempty"`
	Error *api.Error      `json:"error,omitempty"`
}

// operation gives its results to send.
type operation func(ctx context.Context, args []byte, send func(json.RawMessage)) error

func encode[T any](value T) json.RawMessage {
	text, _ := json.Marshal(value) // plain data cannot fail
	return text
}

func call[Req, Res any](do func(context.Context, Req) (Res, error)) operation {
	return func(ctx context.Context, args []byte, send func(json.RawMessage)) error {
		req, err := transport.Decode[Req](args)
		if err != nil {
			return err
		}
		res, err := do(ctx, req)
		if err == nil {
			send(encode(res))
		}
		return err
	}
}

// operations are all that the page can ask for.
func (s *Server) operations() map[string]operation {
	node, bystander := s.Service, s.Bystander
	return map[string]operation{
		"watch": s.watch, "screen": s.screen,
		"history": call(bystander.History), "map": call(bystander.Map), "previews": call(bystander.Previews),
		"hosts": call(node.Hosts), "send": call(node.Send), "mark": call(node.Mark),
		"rename": call(node.Rename), "stop": call(node.Stop), "kill": call(node.Kill), "preview": call(node.Preview),
		"projects": call(node.Projects), "project": call(node.Project),
		"providers": call(func(ctx context.Context, req api.Place) (api.Providers, error) {
			req.Env = s.Env
			return node.Providers(ctx, req)
		}),
		"create": call(func(ctx context.Context, req api.CreateRequest) (api.Session, error) {
			req.Env, req.Umask = s.Env, s.Umask
			return node.Create(ctx, req)
		}),
		"launch": call(func(ctx context.Context, req api.LaunchRequest) (api.Launched, error) {
			req.Env, req.Umask = s.Env, s.Umask
			return node.Launch(ctx, req)
		}),
	}
}

// news is an item of watch. With no change, the node is down.
type news struct {
	ReadOnly bool                    `json:"read_only"`
	Change   *transport.StatusChange `json:"change"`
}

func (s *Server) watch(ctx context.Context, _ []byte, send func(json.RawMessage)) error {
	var sent transport.SentStatus
	live.Status(ctx, s.Bystander,
		func(status api.Status) { send(encode(news{readOnly(ctx), new(sent.Next(status))})) },
		func(error) { send(encode(news{ReadOnly: readOnly(ctx)})) })
	return nil
}

func (s *Server) screen(ctx context.Context, args []byte, send func(json.RawMessage)) error {
	ref, err := transport.Decode[api.SessionRef](args)
	if err == nil {
		live.Screen(ctx, s.Bystander, ref.Session, func(p live.Picture) { send(encode(p)) })
	}
	return err
}

func coded(err error) *api.Error {
	if failure, ok := errors.AsType[*api.Error](err); ok {
		return failure
	}
	return &api.Error{Code: api.CodeFailed, Message: err.Error()}
}

// maxOperations bounds what one page has under way.
const maxOperations = 256

func (s *Server) serveLink(ctx context.Context, conn *websocket.Conn, _ url.Values) {
	operations, slots := s.operations(), make(chan struct{}, maxOperations)
	var cancels sync.Map
	// A write fails only with the connection, which the read below meets too.
	write := func(r reply) { _ = wsjson.Write(ctx, conn, r) }
	for {
		var req request
		if wsjson.Read(ctx, conn, &req) != nil {
			return
		}
		if cancel, running := cancels.LoadAndDelete(req.ID); running {
			cancel.(context.CancelFunc)()
		}
		switch do := operations[req.Op]; {
		case req.Op == "":
		case do == nil:
			write(reply{ID: req.ID, Error: coded(api.Errorf(api.CodeUnsupported, "there is no operation %.40q. Reload the page", req.Op))})
		case len(slots) == cap(slots):
			write(reply{ID: req.ID, Error: coded(api.Errorf(api.CodeBusy, "this page has too much under way. Close some of it"))})
		default:
			ctx, cancel := context.WithCancel(ctx)
			cancels.Store(req.ID, cancel)
			slots <- struct{}{}
			go func() {
				defer func() { cancel(); cancels.Delete(req.ID); <-slots }()
				if err := do(ctx, req.Args, func(value json.RawMessage) { write(reply{ID: req.ID, Value: value}) }); err != nil {
					write(reply{ID: req.ID, Error: coded(err)})
				}
			}()
		}
	}
}

// keepAlive closes the socket of a page that has vanished, as a phone's does, so that
// it does not keep a session's size. It also keeps proxies from timing out.
func keepAlive(ctx context.Context, conn *websocket.Conn) {
	const every = 25 * time.Second
	for transport.Sleep(ctx, every) {
		limited, cancel := context.WithTimeout(ctx, every)
		err := conn.Ping(limited)
		if cancel(); err != nil {
			_ = conn.CloseNow()
			return
		}
	}
}
