package store

import (
	"context"
	"database/sql"
	"sync"
)

// readers is a pool that compiles each query once, since that takes longer than most
// take to run. Values are always arguments, so there are few distinct queries.
type readers struct {
	*sql.DB

	mu       sync.Mutex
	prepared map[string]*sql.Stmt
}

func (r *readers) QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	r.mu.Lock()
	stmt := r.prepared[query]
	r.mu.Unlock()
	if stmt == nil {
		var err error
		if stmt, err = r.PrepareContext(ctx, query); err != nil {
			return nil, err
		}
		// Of two that race, one is left for the pool to close.
		r.mu.Lock()
		r.prepared[query] = stmt
		r.mu.Unlock()
	}
	return stmt.QueryContext(ctx, args...)
}
