//go:build linux

package agents

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lake-terminal/lake/integration/rig"
	"github.com/lake-terminal/lake/transport/api"
)

const cart = `export function total(items) {
  // Prices are in cents.
  let sum = 0;
  for (const { price, count } of items) {
    sum += price * count;
  }
  return sum;
}
`

// TestScreenshots takes the README's, of real agents that talk to a mock model.
func TestScreenshots(t *testing.T) {
	images := os.Getenv("LAKE_SCREENSHOTS")
	if images == "" {
		t.Skip("run it with: make screenshots")
	}
	// The namespaces have a /tmp of their own, so neither of these may be under that.
	editor, err := exec.LookPath(cmp.Or(os.Getenv("CODE_SERVER"), "code-server"))
	here, unknown := filepath.Abs(os.Getenv("TEST_FOLDER"))
	if err = cmp.Or(err, unknown); err != nil {
		t.Fatal(err)
	}
	isolated(t, []provider{claude, codex}, func(m *machine) {
		t.Chdir(here)
		t.Setenv("PATH", nodeFolder+":"+os.Getenv("PATH"))
		m.setUpProject(
			newModel(m.T, claude.dialect, []step{{command: "git log --oneline"}, {command: "npm install --save-dev vitest"}}),
			newModel(m.T, codex.dialect, []step{{command: "grep -n total cart.js"}, {command: "sleep 600"}}),
			map[string]string{"cart.js": cart},
		)
		asking := m.Launch("acme", "claude", "--worktree", "cart-tests", "--size", "100x34", "--prompt", "Add tests for the cart", "--", "--permission-mode", "default")
		working := m.Launch("acme", "codex", "--worktree", "discounts", "--size", "100x34")
		m.ready(working.ID, "GPT-5.5 default", "Trust all", "existing model")
		m.Must(working.ID, "--send", "Let the cart take discount codes")
		m.waits(asking.ID, api.EpisodePermission)
		m.Create("--name", "editor", "--cwd", m.project, "--size", "80x24", "vim -c 'syntax on' -c 'set number bg=dark' cart.js")
		box := rig.New(m.T)
		box.Must(box.Create("--name", "logs").ID, "--exec", "ls -l --color /usr")
		m.Add("build-box", box)

		// Another machine's dashboard draws the terminal that --watch runs in.
		camera := rig.New(m.T)
		camera.Create("--name", "watch", "--size", "132x30", "--", "env", "LAKE_HOME="+m.Home, "HOME="+m.User, "lake", "--watch")
		m.Browse("screenshots.js", images, m.Web(), camera.Web())

		// It needs the node that is installed beside it.
		m.Lake = m.With("PATH=" + m.Dir + "/bin:" + filepath.Dir(editor) + ":/usr/bin:/bin")
		vsix, _ := filepath.Abs("../../bin/lake.vsix")
		m.Write(".local/share/code-server/Machine/settings.json", encode(rig.Fields{"lake.path": m.Bin}))
		m.Write(".local/share/code-server/User/settings.json", `{"workbench.startupEditor": "none", "extensions.autoCheckUpdates": false, "workbench.secondarySideBar.defaultVisibility": "hidden",
			"terminal.integrated.gpuAcceleration": "off",
			"workbench.colorTheme": "Default Dark Modern", "chat.disableAIFeatures": true, "terminal.integrated.defaultLocation": "editor"}`)
		m.Check(m.Command(editor, "--install-extension", vsix).Run())
		server := m.Spawn(m.Command(editor, "--auth", "none", "--bind-addr", "127.0.0.1:8080", "--disable-telemetry", "--disable-update-check", "--disable-workspace-trust", m.project))
		m.Until("the editor listens", func() bool { return strings.Contains(server.Out.String(), "listening on") })
		m.Browse("editor.js", images, "http://127.0.0.1:8080/")
	}, "LAKE_SCREENSHOTS="+images, "CODE_SERVER="+editor, "TEST_FOLDER="+here)
}
