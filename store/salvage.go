package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"strings"
	"time"

	sqlite3 "modernc.org/sqlite/lib"

	"github.com/lake-terminal/lake/transport/api"
)

// The new file is built under one name and takes the other when it is whole, so
// that after a crash it is plain which of the old and the new to trust.
const (
	buildingSuffix = ".salvaging"
	readySuffix    = ".salvaged"
)

// salvage replaces a damaged file with a new one that has its readable rows. The
// damaged one is kept beside it, along with its log.
func salvage(ctx context.Context, path string) error {
	stamp := path + ".damaged-" + time.Now().UTC().Format("20060102T150405Z")
	aside := stamp
	for n := 2; exists(aside); n++ {
		aside = fmt.Sprintf("%s-%d", stamp, n)
	}
	building := path + buildingSuffix
	discard := func() { _, _ = os.Remove(building), os.Remove(building+"-journal") }
	discard()
	if err := rebuild(ctx, path, building, aside); err != nil {
		discard()
		return err
	}
	if err := os.Rename(building, path+readySuffix); err != nil {
		return err
	}
	// The log goes first: left behind, it would be played into the new file.
	for _, suffix := range []string{"-wal", "-shm", "-journal", ""} {
		if err := os.Rename(path+suffix, aside+suffix); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return finishSalvage(path)
}

// finishSalvage puts a whole new file in place once the old has been moved away.
func finishSalvage(path string) error {
	if exists(path) || !exists(path+readySuffix) {
		return nil
	}
	return os.Rename(path+readySuffix, path)
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func rebuild(ctx context.Context, damaged, building, aside string) (err error) {
	// writable_schema makes SQLite bear with a file that has been cut short.
	from, err := openPool(damaged, 1, "mode=ro&_pragma=writable_schema(on)")
	if err != nil {
		return err
	}
	defer func() { _ = from.Close() }()
	to, err := openWriter(ctx, building)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, to.Close()) }()

	// The rows are copied under the schema that they have, and migrated after.
	version, err := schemaVersion(ctx, from)
	if err != nil && !IsDamaged(err) {
		return err
	}
	if err := migrate(ctx, to, migrations()[:version]); err != nil {
		return err
	}
	// The log table stays as the migration made it, with a new epoch.
	tables, err := collect(ctx, to, scanString, `SELECT name FROM sqlite_schema
		WHERE type = 'table' AND name NOT IN ('log', 'sqlite_sequence')`)
	if err != nil {
		return err
	}
	for _, table := range tables {
		if err := transact(ctx, to, func(tx *sql.Tx) error { return copyTable(ctx, from, tx, table) }); err != nil {
			return err
		}
	}
	if err := migrate(ctx, to, migrations()); err != nil {
		return err
	}
	return transact(ctx, to, func(tx *sql.Tx) error {
		return writer{ctx: ctx, tx: tx}.putEvent(&api.Event{Type: api.EventStoreRecovered, Data: api.EventData{Path: aside}})
	})
}

// copyTable walks a table in the order of its rowids. Where a page stops the
// walk, it probes further and further on until a row can be read, and then walks
// back from there to the far edge of the damage.
func copyTable(ctx context.Context, from *sql.DB, to *sql.Tx, table string) error {
	columns, err := collect(ctx, to, scanString, `SELECT name FROM pragma_table_info(?)`, table)
	if err != nil {
		return err
	}
	names := strings.Join(columns, ", ")
	insert, err := to.PrepareContext(ctx, `INSERT OR IGNORE INTO `+table+` (`+names+`) VALUES (?`+strings.Repeat(", ?", len(columns)-1)+`)`)
	if err != nil {
		return err
	}
	defer func() { _ = insert.Close() }()
	c := copier{from: from, insert: insert, columns: len(columns),
		query: `SELECT rowid, ` + names + ` FROM ` + table + ` WHERE rowid > ? AND rowid <= ? ORDER BY rowid`}

	const lastProbe = 1 << 40
	for copied, gap := int64(0), int64(0); copied+gap < lastProbe; {
		probe := copied + gap
		last, whole, err := c.copy(ctx, "ASC", probe, math.MaxInt64)
		if err == nil && gap > 0 && (whole || last > probe) {
			_, _, err = c.copy(ctx, "DESC", copied, probe)
		}
		if err != nil || whole {
			return err
		}
		if last > probe {
			copied, gap = last, 0
		}
		gap += 1 + gap/8
	}
	return nil
}

type copier struct {
	from    *sql.DB
	insert  *sql.Stmt
	query   string
	columns int
}

// copy takes the rows after one rowid and up to another, as far as it can read.
// It gives the last rowid that it saw, and whether it met no damage.
func (c copier) copy(ctx context.Context, order string, after, through int64) (last int64, whole bool, err error) {
	rows, err := c.from.QueryContext(ctx, c.query+" "+order, after, through)
	if err != nil {
		return 0, false, unlessUnreadable(err)
	}
	defer func() { _ = rows.Close() }()
	values := make([]any, c.columns)
	targets := []any{&last}
	for i := range values {
		targets = append(targets, &values[i])
	}
	for rows.Next() {
		if err := rows.Scan(targets...); err != nil {
			return last, false, err
		}
		// A row that breaks the schema's rules is itself damage.
		_, err := c.insert.ExecContext(ctx, values...)
		if code := resultCode(err); err != nil && code != sqlite3.SQLITE_CONSTRAINT && code != sqlite3.SQLITE_MISMATCH {
			return last, false, err
		}
	}
	return last, rows.Err() == nil, unlessUnreadable(rows.Err())
}

// unlessUnreadable drops the errors that damage causes, a missing table among
// them. Any other might pass, and is no reason to give rows up.
func unlessUnreadable(err error) error {
	if code := resultCode(err); IsDamaged(err) || code == sqlite3.SQLITE_ERROR || code == sqlite3.SQLITE_TOOBIG {
		return nil
	}
	return err
}
