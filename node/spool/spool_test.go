package spool

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/lake-terminal/lake/transport/api"
)

func TestAFullSpoolDropsItsOldest(t *testing.T) {
	dir := t.TempDir()
	for i := range maxFiles {
		if err := os.WriteFile(filepath.Join(dir, fmt.Sprintf("%020d-1%s", i, suffix)), nil, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	oldest := List(dir)[0]
	long := api.Observation{Time: time.Now(), Calls: []api.ShellCall{{ID: "last", Text: strings.Repeat("日\x01", 100_000)}}}
	if _, err := Write(dir, long); err != nil {
		t.Fatal(err)
	}
	paths := List(dir)
	if len(paths) != maxFiles || paths[0] == oldest {
		t.Fatalf("%d files, from %s", len(paths), paths[0])
	}
	o, err := Read(paths[maxFiles-1])
	if info, _ := os.Stat(paths[maxFiles-1]); err != nil || info.Size() > maxFile || o.Calls[0].ID != "last" || !strings.HasSuffix(o.Calls[0].Text, "…") {
		t.Errorf("got %v, and %d bytes", err, info.Size())
	}
}
