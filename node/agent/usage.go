package agent

import (
	"context"
	"database/sql"
	"net/url"
	"os"
	"time"

	_ "modernc.org/sqlite" // for the providers' own databases

	"github.com/lake-terminal/lake/transport/api"
)

// Usage reads what a provider has counted for a conversation, from its own files.
func Usage(provider string, env []string, conversation string) api.Usage {
	p := Lookup(provider)
	if p == nil || p.usage == nil {
		return api.Usage{State: api.UsageUnsupported, Source: "Lake knows of no local source for this provider", Limits: []api.UsageLimit{}}
	}
	usage := p.usage(env, conversation)
	if usage.State, usage.Limits = api.UsageUnavailable, []api.UsageLimit{}; usage.Tokens != nil || usage.CostUSD != nil {
		usage.State, usage.ObservedAt = api.UsageAvailable, new(time.Now().UTC().Truncate(time.Millisecond))
	}
	return usage
}

// queryRow reads one row of another program's database, and reports whether it was
// there. Those are internal formats, so any failure just means that it was not.
func queryRow(path, query, id string, into ...any) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	db, err := sql.Open("sqlite", (&url.URL{Scheme: "file", Path: path, RawQuery: "mode=ro&_pragma=busy_timeout(500)"}).String())
	if err != nil {
		return false
	}
	defer func() { _ = db.Close() }()
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second)
	defer cancel()
	return db.QueryRowContext(ctx, query, id).Scan(into...) == nil
}
