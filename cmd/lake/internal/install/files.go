package install

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// maxFile is far more than any settings, and than Lake's binary.
const maxFile = 256 << 20

// resolve follows links, so that an edit goes to the file that they lead to, and two names
// for one file get one entry.
func resolve(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	if filepath.Dir(path) == path {
		return path
	}
	return resolveFolder(path)
}

func resolveFolder(path string) string {
	return filepath.Join(resolve(filepath.Dir(path)), filepath.Base(path))
}

// found is what is at a path.
type found struct {
	exists bool
	// text is a file's content, or a link's target.
	text string
	mode fs.FileMode
}

func (f found) link() bool { return f.mode&fs.ModeSymlink != 0 }

func look(path string) (found, error) {
	info, err := os.Lstat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return found{}, nil
	case err != nil:
		return found{}, err
	case info.Mode()&fs.ModeSymlink != 0:
		target, err := os.Readlink(path)
		return found{true, target, info.Mode()}, err
	case !info.Mode().IsRegular():
		return found{}, errors.New("it is not a file")
	case info.Size() > maxFile:
		return found{}, errors.New("it is over the limit of 256 MiB")
	}
	text, err := os.ReadFile(path)
	return found{true, string(text), info.Mode()}, err
}

// draft has one name for each file, so that the next run replaces one that was left behind.
func draft(path string) string {
	return filepath.Join(filepath.Dir(path), "."+filepath.Base(path)+".lake-new")
}

// writeFile replaces a file all at once, and keeps its owner.
func writeFile(path, text string, mode fs.FileMode) error {
	return replace(path, func(draft string) error {
		file, err := os.OpenFile(draft, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
		if err != nil {
			return err
		}
		if old, err := os.Lstat(path); err == nil {
			keepOwner(file, old)
		}
		_, err = file.WriteString(text)
		return cmp.Or(err, file.Chmod(mode.Perm()), file.Sync(), file.Close())
	})
}

func writeLink(path, target string) error {
	return replace(path, func(draft string) error { return os.Symlink(target, draft) })
}

func replace(path string, write func(draft string) error) error {
	_ = os.Remove(draft(path)) // the write fails if it is still there
	defer func() { _ = os.Remove(draft(path)) }()
	if err := write(draft(path)); err != nil {
		return err
	}
	moveAside(path)
	return os.Rename(draft(path), path)
}

func removeFile(path string) error {
	_ = os.Remove(draft(path)) // there is seldom one
	moveAside(path)
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// missingFolders are those that must be made for a file, outermost first.
func missingFolders(path string) []string {
	if dir := filepath.Dir(path); dir != path && !exists(dir) {
		return append(missingFolders(dir), dir)
	}
	return nil
}
