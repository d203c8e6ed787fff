package store

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/lake-terminal/lake/transport/api"
)

// sifts reports whether the sieve serves a request better than an index does.
func sifts(req api.HistoryRequest) bool {
	return len(req.Search) >= shortestGram && req.Session == "" && !req.Failed
}

// PrepareSearch reads the commands ahead of the first search, which otherwise does that,
// and lets go of what it had of those that have been purged.
func (s *Store) PrepareSearch(ctx context.Context) error {
	err := s.withTurn(ctx, func(db *database) error {
		var oldest int64
		err := db.writer.QueryRowContext(ctx, `SELECT coalesce(min(started_at), 0) FROM commands`).Scan(&oldest)
		if err == nil {
			db.sieve.forgetBefore(oldest)
		}
		return err
	})
	return cmp.Or(err, s.use(ctx, func(db *database) error { return db.sieve.catchUp(ctx, db.readers) }))
}

// numbered is a command with the number that orders those which started together.
type numbered struct {
	api.Command
	n int64
}

// search reads ever more of the candidate blocks, until none that is left could have a
// later command than those that it has.
func (db *database) search(ctx context.Context, req api.HistoryRequest, limit int) ([]api.Command, error) {
	if err := db.sieve.catchUp(ctx, db.readers); err != nil {
		return nil, err
	}
	scan := func(rows *sql.Rows) (row numbered, err error) {
		row.Command, err = scanCommandAnd(rows, &row.n)
		return row, err
	}
	f := historyFilter(req)
	query := fmt.Sprintf(`SELECT %s, n FROM (SELECT value AS first FROM json_each(?)) CROSS JOIN commands NOT INDEXED
		ON n BETWEEN first AND first + %d %s ORDER BY started_at DESC, n DESC LIMIT ?`, commandColumns, blockRows-1, f.where())
	var best []numbered
	left := db.sieve.candidates(req.Search, nanos(req.Since))
	for take := 8; len(left) > 0 && (len(best) < limit || left[0].latest >= nanos(best[limit-1].StartedAt)); take *= 2 {
		var firsts []string
		for ; len(left) > 0 && len(firsts) < take; left = left[1:] {
			firsts = append(firsts, strconv.FormatInt(left[0].first, 10))
		}
		rows, err := collect(ctx, db.readers, scan, query, slices.Concat([]any{"[" + strings.Join(firsts, ",") + "]"}, f.args, []any{limit})...)
		if err != nil {
			return nil, err
		}
		best = append(best, rows...)
		slices.SortFunc(best, func(a, b numbered) int { return cmp.Or(b.StartedAt.Compare(a.StartedAt), cmp.Compare(b.n, a.n)) })
		best = best[:min(len(best), limit)]
	}
	commands := make([]api.Command, len(best))
	for i := range best {
		commands[i] = best[i].Command
	}
	return commands, nil
}
