package doctor

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"

	"github.com/shirou/gopsutil/v3/disk"

	"github.com/lake-terminal/lake/node/config"
	"github.com/lake-terminal/lake/node/home"
	"github.com/lake-terminal/lake/store"
)

func writable(dir string) error {
	if _, err := home.Prepare(dir); err != nil {
		return err
	}
	probe, err := os.CreateTemp(dir, ".doctor")
	if err != nil {
		return home.Unusable(dir, err)
	}
	return errors.Join(probe.Close(), os.Remove(probe.Name()))
}

func (e *exam) permissions(context.Context) {
	l, before := e.layout, e.Problems
	if err := writable(l.Home); err != nil {
		e.find(Problem, "permissions", command("chmod", "700", l.Home), "%v", err)
	}
	for _, path := range []string{l.Home, l.Run, l.Database(), l.Key(), l.AuthorizedKeys()} {
		forbidden := fs.FileMode(0o077)
		if path == l.AuthorizedKeys() {
			forbidden = 0o022
		}
		if info, err := os.Stat(path); err == nil && info.Mode()&forbidden != 0 && runtime.GOOS != "windows" {
			e.find(Problem, "permissions", command("chmod", "go-rwx", path), "%s is open to other users (%04o)", path, info.Mode().Perm())
		}
	}
	if e.Problems == before {
		e.ok("permissions", "%s is private and writable", l.Home)
	}
}

func (e *exam) fileSystem(ctx context.Context) {
	const least = 64 << 20
	kind := "not known as a network one"
	if e.layout.State != e.layout.Home {
		kind = "a network one, so this machine's state is in " + e.layout.State
	}
	switch usage, err := disk.UsageWithContext(ctx, e.layout.Home); {
	case err != nil:
		e.find(Warning, "file system", command("df", e.layout.Home), "cannot be looked at: %v", err)
	case usage.Free < least:
		e.find(Problem, "file system", command("df", "-h", e.layout.Home), "only %d MiB are free, so records may wait in their holders. Free some space", usage.Free>>20)
	default:
		e.ok("file system", "%.1f GiB free; %s", float64(usage.Free)/(1<<30), kind)
	}
}

func (e *exam) configuration(context.Context) {
	before := e.Problems
	var err error
	if e.settings, err = config.Load(e.layout.Home); err != nil {
		e.find(Problem, "config", edit(filepath.Join(e.layout.Home, config.FileName)), "%v", err)
	}
	if _, err := config.LoadPrivacy(e.layout.Home); err != nil {
		e.find(Problem, "config", edit(filepath.Join(e.layout.Home, config.PrivacyFileName)), "%v", err)
	}
	if e.Problems == before {
		e.ok("config", "%s and %s are valid, or absent", config.FileName, config.PrivacyFileName)
	}
}

func (e *exam) database(ctx context.Context) {
	path := e.layout.Database()
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		e.ok("database", "there is none yet")
		return
	}
	if err == nil {
		err = store.Check(ctx, path, e.Full)
	}
	switch {
	case store.IsDamaged(err):
		e.find(Problem, "database", "lake --repair", "%s is damaged", path)
	case err != nil:
		e.find(Problem, "database", command("ls", "-l", path), "%v", err)
	default:
		e.ok("database", "%.1f MiB; passes SQLite's %s check", float64(info.Size())/(1<<20), map[bool]string{true: "integrity", false: "quick"}[e.Full])
	}
	if aside, _ := fs.Glob(os.DirFS(e.layout.State), "lake.db.damaged-*"); len(aside) > 0 {
		e.find(Warning, "database", "rm "+command(path+".damaged-")+"*", "a damaged copy was set aside. It may hold history that could not be read")
	}
}
