// Package mcp serves Lake's sessions to coding agents over the Model Context
// Protocol. It keeps nothing but a default session, so its process may be killed
// at any moment.
package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/lake-terminal/lake/hub/lake/wiring"
	"github.com/lake-terminal/lake/transport"
	"github.com/lake-terminal/lake/transport/api"
)

// Options say where and how to serve.
type Options struct {
	// In and Out carry JSON-RPC, one message a line.
	In  io.Reader
	Out io.Writer
	// ReadOnly offers only the tools that change nothing.
	ReadOnly bool
}

// callLimit has every call answered before the strictest client gives up, at 60 s.
const callLimit = 57 * time.Second

const maxMessage = 16 << 20

type server struct {
	node     *wiring.Client
	protocol *sdk.Server
	readOnly bool
	// preferred is the id that lake_default set.
	preferred atomic.Pointer[string]
	// starting keeps parallel first calls from starting a session each.
	starting sync.Mutex
}

// Serve answers one client until its input or the context ends.
func Serve(ctx context.Context, node *wiring.Client, opts Options) error {
	s := &server{node: node, readOnly: opts.ReadOnly}
	about := instructions
	if s.readOnly {
		about = readOnlyInstructions
	}
	s.protocol = sdk.NewServer(
		&sdk.Implementation{Name: "lake-terminal", Title: "Lake Terminal", Version: transport.Self().Version},
		&sdk.ServerOptions{Instructions: about, Capabilities: &sdk.ServerCapabilities{Tools: &sdk.ToolCapabilities{}}})
	if err := s.addTools(); err != nil {
		return err
	}
	err := s.protocol.Run(ctx, &sdk.IOTransport{Reader: io.NopCloser(opts.In), Writer: keptOpen{opts.Out}, MaxLineLength: maxMessage})
	// The SDK does not export this error.
	if err != nil && strings.Contains(err.Error(), "maximum line length") {
		return api.Errorf(api.CodeInvalid, "an MCP message is past the limit of %d MiB. Put long input in a file", maxMessage>>20)
	}
	return err
}

type keptOpen struct{ io.Writer }

func (keptOpen) Close() error { return nil }

// call is one use of a tool.
type call struct {
	*server
	request *sdk.CallToolRequest
	mask    masker
	who     *api.Attribution
}

// result is a tool's structured result. Some clients give the model only that, and
// others only the text, so both must say everything.
type result interface{ text() string }

// add offers a tool, with the schemas of its arguments and its result.
func add[In any, Out result](s *server, tool sdk.Tool, handle func(*call, context.Context, In) (Out, error)) (err error) {
	if tool.InputSchema, err = inputSchema[In](); err != nil {
		return err
	}
	if tool.OutputSchema, err = outputSchema[Out](); err != nil {
		return err
	}
	sdk.AddTool(s.protocol, &tool, func(ctx context.Context, request *sdk.CallToolRequest, in In) (_ *sdk.CallToolResult, out Out, _ error) {
		// First, so that nothing runs whose output could not be shown.
		mask, err := s.node.Redactor()
		if err != nil {
			return nil, out, err
		}
		ctx, cancel := context.WithTimeout(ctx, callLimit)
		defer cancel()
		if s.readOnly {
			ctx = wiring.ReadOnly(ctx)
		}
		if out, err = handle(&call{server: s, request: request, mask: mask}, ctx, in); err != nil {
			return nil, out, errors.New(masker(mask).brief(err.Error(), budget) + s.advice(err))
		}
		return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: out.text()}}}, out, nil
	})
	return nil
}

// advice gives the way out in tools. The node's errors give it in command lines,
// which a sandboxed agent cannot run.
func (s *server) advice(err error) string {
	switch code := api.CodeOf(err); {
	case s.readOnly:
	case code == api.CodeBusy:
		return "\nWith these tools: lake_wait waits for what is running, lake_send types into it (keys [\"C-c\"] interrupts it), and lake_new starts another session."
	case code == api.CodeNotFound, code == api.CodeEnded:
		return "\nWith these tools: lake_sessions lists the sessions, and lake_new starts one."
	}
	return ""
}

// caller is worked out for each call, since one process can serve several
// conversations.
func (c *call) caller(ctx context.Context) *api.Attribution {
	if c.who != nil {
		return c.who
	}
	var about wiring.MCPCall
	if client := c.request.ClientInfo(); client != nil {
		about.Client = client.Name
	}
	if meta := c.request.Params.Meta; len(meta) > 0 {
		about.Meta, _ = json.Marshal(meta) // it was decoded from JSON
	}
	c.who = new(c.node.Caller(ctx, &about))
	c.who.Initiator = api.InitiatorAgent
	return c.who
}
