//go:build unix

package lake_test

import (
	"context"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"

	"github.com/lake-terminal/lake/hub/lake"
	"github.com/lake-terminal/lake/transport/api"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Panic(err)
	}
	return value
}

// With Host in the request, the same lines work on another machine.
func Example() {
	ctx := context.Background()
	node := must(lake.Connect(ctx, lake.Options{}))
	before := must(node.Status(ctx, api.StatusRequest{}))
	session := must(node.Create(ctx, api.CreateRequest{Name: "build", Env: os.Environ()}))
	result := must(node.Exec(ctx, api.ExecRequest{Session: session.Ref, Command: api.CommandLine{Text: "echo hello"}}, api.ExecIO{}))
	fmt.Print(result.Output)
	_ = node.Subscribe(ctx, api.SubscribeRequest{After: before.Cursor, Type: api.EventCommandFinished}, func(e api.Event) error {
		fmt.Println(e.Type, *e.Data.ExitCode)
		return io.EOF // any error ends the subscription
	})
	fmt.Println(must(node.History(ctx, api.HistoryRequest{Session: session.Ref}))[0].Text)
	// Output:
	// hello
	// command.finished 0
	// echo hello
}

func ExampleDescribe() {
	platform := lake.Describe()
	fmt.Println(platform.Schema, slices.Contains(platform.Capabilities, api.BackendNative))
	// Output: 1 true
}

func ExampleProcesses() {
	fmt.Println(lake.Processes(os.Getpid())[0].Name)
	// Output: lake.test
}

func ExampleClient_Resolve() {
	ctx := context.Background()
	node := must(lake.Connect(ctx, lake.Options{}))
	session := must(node.Create(ctx, api.CreateRequest{Env: os.Environ()}))
	fmt.Println(node.Resolve(ctx, *session.PID).Initiator)
	// Output: human
}

func ExampleHook() {
	ctx := context.Background()
	payload := `{"hook_event_name": "PreToolUse", "session_id": "c1", "transcript_path": "/none",
		"tool_name": "Bash", "tool_use_id": "t1", "tool_input": {"command": "make"}}`
	if err := lake.Hook(ctx, lake.Options{}, "claude", strings.NewReader(payload)); err != nil {
		log.Panic(err)
	}
	node := must(lake.Connect(ctx, lake.Options{}))
	command := must(node.History(ctx, api.HistoryRequest{Provider: "claude"}))[0]
	fmt.Println(*command.Agent.Session, command.Text)
	// Output: c1 make
}

func ExampleServe() {
	opts := lake.Options{Home: must(os.MkdirTemp("", "lake"))}
	defer func() { _ = os.RemoveAll(opts.Home) }()
	ctx, stop := context.WithCancel(context.Background())
	use := func() {
		defer stop()
		status := must(must(lake.Connect(ctx, opts)).Status(ctx, api.StatusRequest{}))
		fmt.Println(*status.Hosts[0].PID == os.Getpid())
	}
	fmt.Println(lake.Serve(ctx, lake.ServeOptions{Options: opts, Ready: func() { go use() }}))
	// Output:
	// true
	// <nil>
}

func ExampleClient_Dashboard() {
	node := must(lake.Connect(context.Background(), lake.Options{}))
	server := httptest.NewUnstartedServer(nil)
	dashboard := must(node.Dashboard("http://" + server.Listener.Addr().String()))
	server.Config.Handler = dashboard
	server.Start()
	defer server.Close()
	fmt.Println(must(http.Get(dashboard.URL)).Status)
	fmt.Println(must(http.Get(server.URL)).Status)
	// Output:
	// 200 OK
	// 403 Forbidden
}
