package store

import (
	"errors"
	"strings"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"github.com/lake-terminal/lake/transport/api"
)

// cause is a failure that this package detects, where SQLite reports none.
type cause string

func (c cause) Error() string { return string(c) }

const (
	errDamaged  cause = "the database is damaged"
	errLocked   cause = "the database is locked"
	errUnopened cause = "it could not be opened again"
	errNewer    cause = "the schema is newer than this program"
)

func errClosed() error {
	return api.Errorf(api.CodeUnavailable, "the node is stopping. Try again")
}

// IsDamaged reports whether err means that the file needs Repair.
func IsDamaged(err error) bool {
	code := resultCode(err)
	return errors.Is(err, errDamaged) || code == sqlite3.SQLITE_CORRUPT || code == sqlite3.SQLITE_NOTADB
}

// IsReadOnly reports whether err means that the file needs Reopen.
func IsReadOnly(err error) bool {
	code := resultCode(err)
	return code == sqlite3.SQLITE_READONLY || code == sqlite3.SQLITE_CANTOPEN || errors.Is(err, errUnopened)
}

// resultCode gives SQLite's primary result code, or 0 for another's error.
func resultCode(err error) int {
	if e, ok := errors.AsType[*sqlite.Error](err); ok {
		return e.Code() & 0xff
	}
	return 0
}

// explained is an api.Error that still lets IsDamaged see what is behind it.
type explained struct{ message, cause error }

func (e explained) Error() string   { return e.message.Error() }
func (e explained) Unwrap() []error { return []error{e.message, e.cause} }

// explain words a failure for the user.
func (s *Store) explain(err error) error {
	if _, worded := errors.AsType[*api.Error](err); worded || err == nil {
		return err
	}
	var message error
	switch code := resultCode(err); {
	case errors.Is(err, errNewer):
		message = api.Errorf(api.CodeUnsupported, "%s was written by a newer Lake, and is left as it is. Upgrade lake, or set LAKE_HOME to another folder", s.path)
	case IsDamaged(err):
		message = api.Errorf(api.CodeUnavailable, "%s is damaged. The node sets it aside and saves what it can, so try again", s.path)
	case errors.Is(err, errLocked), code == sqlite3.SQLITE_BUSY, code == sqlite3.SQLITE_LOCKED:
		message = api.Errorf(api.CodeUnavailable, "%s is locked. Close any other program that has it open, and try again", s.path)
	case code == sqlite3.SQLITE_FULL:
		message = api.Errorf(api.CodeUnavailable, "the disk that holds %s is full. Free some space", s.path)
	default:
		detail, _, _ := strings.Cut(err.Error(), "\n")
		message = api.Errorf(api.CodeFailed, "cannot use %s: %s. Check that it and its folder are yours to write", s.path, detail)
	}
	return explained{message, err}
}
