// Package portable_test is the main job in a form that runs on every system, with each of
// that system's shells that needs no installing.
package portable_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/lake-terminal/lake/hub/lake"
	"github.com/lake-terminal/lake/pty/proctree"
	"github.com/lake-terminal/lake/transport/api"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func until(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

type dialect struct{ shell, computes, width, lingers, fails string }

func dialects() []dialect {
	if runtime.GOOS == "windows" {
		return []dialect{
			{"powershell", `"answer-$(6*7)"`, `"width-$($Host.UI.RawUI.WindowSize.Width)"`, "ping -n 600 127.0.0.1", "cmd /c exit 3"},
			{"cmd", "echo answer-4^2", `for /f "tokens=2" %w in ('mode con ^| find "Columns"') do @echo width-%w`, "ping -n 600 127.0.0.1", ""},
		}
	}
	return []dialect{{map[bool]string{true: "zsh", false: "bash"}[runtime.GOOS == "darwin"], "echo answer-$((6*7))", "echo width-$(tput cols)", "sleep 600", "sh -c 'exit 3'"}}
}

func TestASessionsWholeLife(t *testing.T) {
	dir, ctx := must(os.MkdirTemp("", "lake")), t.Context()
	opts := lake.Options{Home: filepath.Join(dir, "home"), Executable: filepath.Join(dir, "lake"+map[bool]string{true: ".exe"}[runtime.GOOS == "windows"])}
	build := exec.Command("go", "build", "-trimpath", "-ldflags=-s -w", "-o", opts.Executable, "../../cmd/lake")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	t.Setenv("HOME", dir)
	if err := os.WriteFile(filepath.Join(dir, ".zshrc"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	node := must(lake.Connect(ctx, opts))
	defer func() {
		for _, s := range must(node.List(ctx, api.ListRequest{})) {
			_, _ = node.Kill(ctx, api.SessionRef{Session: s.ID})
		}
		stop := exec.Command(opts.Executable, "--node-stop")
		stop.Env = append(os.Environ(), "LAKE_HOME="+opts.Home)
		_, _ = stop.Run(), os.RemoveAll(dir)
	}()

	for _, d := range dialects() {
		s := must(node.Create(ctx, api.CreateRequest{Shell: d.shell}))
		if !slices.Contains(lake.Describe().Capabilities, s.Backend) {
			t.Errorf("%s is not among the capabilities", s.Backend)
		}
		enter := func(line, want string) {
			must(node.Send(ctx, api.SendRequest{Session: s.ID, Text: []byte(line), Enter: true}))
			until(t, d.shell+" shows "+want, func() bool {
				return strings.Contains(must(node.Output(ctx, api.OutputRequest{Session: s.ID})).Output, want)
			})
		}
		enter(d.computes, "answer-42")
		attached := must(node.Attach(ctx, api.AttachRequest{Session: s.ID, Size: api.Size{Cols: 97, Rows: 30}}))
		must(attached.Next())
		_ = attached.Close()
		enter(d.width, "width-97")

		before, _ := proctree.Identify(*must(node.Status(ctx, api.StatusRequest{})).Hosts[0].PID)
		before.Signal(os.Kill)
		until(t, "the node has died", func() bool { return !before.Alive() })
		if d.fails != "" {
			result := must(node.Exec(ctx, api.ExecRequest{Session: s.ID, Command: api.CommandLine{Text: d.fails}, TimeoutMS: 60_000}, api.ExecIO{}))
			if result.ExitCode == nil || *result.ExitCode != 3 {
				t.Errorf("%s: %+v", d.shell, result)
			}
			until(t, "the history has it", func() bool {
				return len(must(node.History(ctx, api.HistoryRequest{Session: s.ID, Failed: true}))) == 1
			})
		}

		enter(d.lingers, "600")
		var tree []api.Process
		until(t, "it has a child", func() bool { tree = lake.Processes(*s.PID); return len(tree) > 1 })
		must(node.Kill(ctx, api.SessionRef{Session: s.ID}))
		for _, p := range tree {
			until(t, p.Name+" has ended", func() bool { return !proctree.IDOf(p).Alive() })
		}
	}
}
