package agent

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/lake-terminal/lake/transport/api"
)

const (
	// maxPayload bounds what a hook reads.
	maxPayload = 32 << 20
	// maxText bounds a command's text. The rest is left out, with a mark.
	maxText     = 256 << 10
	maxQuestion = 2000
)

// payload has the fields that any provider's hook is read for. A provider's own
// are declared in its file.
type payload struct {
	Event        string `json:"hook_event_name"`
	Session      string `json:"session_id"`
	Cwd          string `json:"cwd"`
	Transcript   string `json:"transcript_path"`
	Subagent     string `json:"agent_id"`
	SubagentType string `json:"agent_type"`
	// Model is a name, and in a status line an object.
	Model    json.RawMessage `json:"model"`
	Tool     string          `json:"tool_name"`
	CallID   string          `json:"tool_use_id"`
	Input    toolInput       `json:"tool_input"`
	Response toolResponse    `json:"tool_response"`
	Output   json.RawMessage `json:"tool_output"`
	Error    json.RawMessage `json:"error"`
	Notice   string          `json:"notification_type"`

	claudePayload
	cursorPayload
	geminiPayload
	kimiPayload
	opencodePayload
}

type toolInput struct {
	Command    string `json:"command"`
	Path       string `json:"file_path"`
	Background bool   `json:"run_in_background"`
}

// toolResponse stays empty where a provider sends a string in its place.
type toolResponse struct {
	claudeResponse
	devinResponse
	geminiResponse
}

// news is what one payload says.
type news struct {
	kind                           api.ObservationKind
	session                        string
	cwd                            string
	subagent, subagentType, parent string
	running                        *[]string
	model, question                string
	usage                          *api.Usage
	calls                          []api.ShellCall
	// toolCall is the id of a call to any tool, which an MCP call may later cite.
	toolCall   string
	transcript string
}

// Hook is what one payload of a provider's hook says.
type Hook struct {
	provider string
	news
}

// ReadHook reads one payload, without waiting for the end of stdin. It gives nil
// for one that is of no use.
func ReadHook(name string, stdin io.Reader, env []string) (*Hook, error) {
	providers := builtIn()
	provider := find(providers, name)
	if provider == nil {
		return nil, fmt.Errorf("there is no provider %.40q. Use one of: %s", name, strings.Join(Names(nil), ", "))
	}
	in := bufio.NewReader(io.LimitReader(stdin, maxPayload))
	if r, _, _ := in.ReadRune(); r != '\ufeff' {
		_ = in.UnreadRune() // fails only if there was nothing, which the decoder reports
	}
	var p payload
	// A field of an unexpected type is only a field that is missing.
	if err := json.NewDecoder(in).Decode(&p); err != nil && !errors.As(err, new(*json.UnmarshalTypeError)) {
		return nil, errors.New("the payload is not JSON, or is over 32 MiB")
	}
	if i := slices.IndexFunc(providers, func(other Provider) bool { return other.claims != nil && other.claims(&p, env) }); i >= 0 && name == "claude" {
		provider = &providers[i]
	}
	n := provider.hook(&p)
	if n.session = id(cmp.Or(n.session, p.Session)); n.kind == "" || n.session == "" {
		return nil, nil
	}
	n.cwd, n.subagent = cmp.Or(n.cwd, p.Cwd), id(cmp.Or(n.subagent, p.Subagent))
	n.subagentType, n.model = id(p.SubagentType), id(decoded[string](p.Model))
	n.question = strings.ToValidUTF8(n.question[:min(len(n.question), maxQuestion)], "")
	for i := range n.calls {
		if call := &n.calls[i]; len(call.Text) > maxText {
			call.Text = strings.ToValidUTF8(call.Text[:maxText], "") + " …"
		}
	}
	return &Hook{provider.Name, n}, nil
}

// Observation adds who sent the payload, by the scene of the hook's process.
func (h *Hook) Observation(scene Scene) api.Observation {
	scene.hook = h
	who := Resolve(scene)
	who.CallID = id(h.toolCall)
	return api.Observation{
		Kind: h.kind, Time: time.Now().UTC(), Attribution: who, Cwd: h.cwd, Subagent: h.subagent, Calls: h.calls, Transcript: h.transcript,
		SubagentType: h.subagentType, Parent: id(h.parent), Running: h.running, Model: h.model, Question: h.question, Usage: h.usage,
	}
}

// lifecycle reads the events that several providers name alike.
func lifecycle(p *payload) news {
	switch strings.ToLower(p.Event) {
	case "sessionstart":
		return news{kind: api.ObservedStart}
	case "sessionend":
		return news{kind: api.ObservedEnd}
	case "userpromptsubmit", "beforesubmitprompt", "beforeagent":
		return news{kind: api.ObservedPrompt}
	case "permissionrequest":
		return news{kind: api.ObservedWaiting, question: strings.Trim(p.Tool+": "+cmp.Or(p.Input.Command, p.Input.Path), ": ")}
	case "subagentstart":
		if p.Subagent != "" {
			return news{kind: api.ObservedStart}
		}
	case "stop", "stopfailure", "interrupt", "afteragent":
		return news{kind: api.ObservedTurnEnd}
	case "subagentstop":
		if p.Subagent != "" {
			return news{kind: api.ObservedTurnEnd}
		}
	}
	return news{}
}

// toolNews is a tool's use, which is a call only if the tool is the shell.
func toolNews(p *payload, shellTool string, call api.ShellCall) news {
	n := news{kind: api.ObservedWork, toolCall: p.CallID}
	if p.Tool == shellTool && p.Input.Command != "" {
		call.ID, call.Text = id(p.CallID), p.Input.Command
		n.calls = []api.ShellCall{call}
	}
	return n
}

func started() api.ShellCall { return api.ShellCall{Phase: api.CallStarted} }

// finished is a call with the exit code in text, or with none if that is no number.
func finished(text string) api.ShellCall {
	call := api.ShellCall{Phase: api.CallFinished}
	if code, err := strconv.Atoi(strings.Trim(text, " .)\r\n")); err == nil {
		call.ExitCode = &code
	}
	return call
}

// failed is finished for a call that may never have run.
func failed(text string) api.ShellCall {
	call := finished(text)
	if call.ExitCode == nil {
		call.Phase = api.CallAbandoned
	}
	return call
}

// afterLast gives the rest of the line after the last marker, or "".
func afterLast(text, marker string) string {
	i := strings.LastIndex(text, marker)
	if i < 0 {
		return ""
	}
	line, _, _ := strings.Cut(text[i+len(marker):], "\n")
	return line
}

// lastLine leaves out empty lines at the end.
func lastLine(text string) (before, line string) {
	text = strings.TrimRight(text, "\r\n")
	i := strings.LastIndexByte(text, '\n')
	return text[:max(i, 0)], text[i+1:]
}

// decoded gives the zero value for JSON of another shape.
func decoded[T any](raw []byte) (value T) {
	_ = json.Unmarshal(raw, &value)
	return value
}

func milliseconds(value *float64) *int64 {
	if value == nil || *value < 0 || *value > 1e12 {
		return nil
	}
	return new(int64(*value))
}
