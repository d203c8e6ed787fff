package store

import (
	"context"
	"database/sql"
	"strconv"
	"strings"

	"github.com/lake-terminal/lake/transport/api"
)

// A cursor is "EPOCH.SEQ": just after that event, in the database with that epoch.
func formatCursor(epoch string, seq int64) string {
	return epoch + "." + strconv.FormatInt(seq, 10)
}

// bounds are the positions that a reader can resume from without a gap.
type bounds struct {
	epoch          string
	oldest, latest int64
}

func readBounds(ctx context.Context, q querier, epoch string) (bounds, error) {
	scan := func(rows *sql.Rows) (bounds, error) {
		b := bounds{epoch: epoch}
		err := rows.Scan(&b.oldest, &b.latest)
		return b, err
	}
	// The sequence remembers the latest event even once it has been purged.
	b, ok, err := first(collect(ctx, q, scan, `SELECT purged_through, coalesce((SELECT seq FROM sqlite_sequence WHERE name = 'events'), 0) FROM log`))
	if err == nil && !ok {
		err = errDamaged
	}
	return b, err
}

// locate gives the seq that a cursor is just after.
func (b bounds) locate(cursor string) (int64, error) {
	epoch, number, _ := strings.Cut(cursor, ".")
	seq, err := strconv.ParseUint(number, 10, 63)
	if err != nil || len(epoch) != 12 || strings.Trim(epoch, "0123456789abcdef") != "" {
		return 0, api.Errorf(api.CodeInvalid, `%.40q is not a cursor. Give the "cursor" of an event, or of lake --status --json`, cursor)
	}
	at := int64(seq)
	const wayOut = "Start again from the cursor of lake --status --json"
	switch {
	case epoch != b.epoch:
		return 0, api.Errorf(api.CodeCursorExpired, "the cursor is from another database, or from before this one was repaired. %s", wayOut)
	case at > b.latest:
		return 0, api.Errorf(api.CodeCursorExpired, "the cursor is past the latest event, as after a backup is restored. %s", wayOut)
	case at < b.oldest:
		return 0, api.Errorf(api.CodeCursorExpired, "retention has removed events after the cursor. %s", wayOut)
	}
	return at, nil
}

// succeed places a cursor from an earlier database. A new one has nothing that was
// seen before. A repaired one has the old events, under their old numbers.
func (b bounds) succeed(ctx context.Context, q querier, cursor string) (int64, error) {
	var repaired int64
	err := q.QueryRowContext(ctx, `SELECT coalesce(max(seq), 0) FROM events WHERE type = ?`, api.EventStoreRecovered).Scan(&repaired)
	_, number, _ := strings.Cut(cursor, ".")
	seen, _ := strconv.ParseInt(number, 10, 64) // locate has checked it
	return max(min(seen, repaired-1), b.oldest), err
}

// Cursor gives the position after the last committed event.
func (s *Store) Cursor(ctx context.Context) (cursor string, err error) {
	err = s.use(ctx, func(db *database) error {
		b, err := readBounds(ctx, db.readers, db.epoch)
		if err == nil {
			cursor = formatCursor(b.epoch, b.latest)
		}
		return err
	})
	return cursor, err
}
