//go:build unix

// Package mcpclient_test checks Lake's MCP server with the official TypeScript client.
package mcpclient_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lake-terminal/lake/integration/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

func TestEveryResultMatchesItsSchema(t *testing.T) {
	node, err := exec.LookPath("node")
	if _, missing := os.Stat("node_modules/@modelcontextprotocol/sdk"); err != nil || missing != nil {
		rig.Lacking(t, "node, and the MCP client (make packages)")
	}
	l := rig.New(t)
	l.Write(l.Dir+"/bin/claude", "#!/bin/sh\n"+rig.HookCommand("claude", rig.Fields{"hook_event_name": "PermissionRequest", "session_id": "c", "tool_name": "Bash"})+"\nread -r _\n")
	script, err := filepath.Abs("check.js")
	l.Check(err)
	if result := l.Spawn(l.Command(node, script, l.Bin)).Result(); result.Status != 0 || !strings.Contains(result.Stdout, "match their schemas") {
		t.Errorf("%+v", result)
	}
}
