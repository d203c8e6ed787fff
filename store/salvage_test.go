package store

import (
	"bytes"
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/lake-terminal/lake/transport/api"
)

const (
	pageSize   = 4096
	filledRows = 300
)

// filled gives a closed database, and a cursor into it.
func filled(t *testing.T, padding int) (path, cursor string) {
	t.Helper()
	s := fresh(t)
	changes := []Change{{Session: live("1aaaaaaa")}, event("a", "1aaaaaaa", 0)}
	for i := range filledRows {
		changes = append(changes, Change{Command: finished(fmt.Sprint(i), "1aaaaaaa", fmt.Sprintf("row-%d-%s", i, strings.Repeat("x", 200)), i, 0)})
	}
	apply(t, s, append(changes, Change{Output: &SavedOutput{"1aaaaaaa", strings.Repeat("y", padding)}})...)
	cursor = must(s.Cursor(t.Context()))
	check(t, s.Close())
	return s.path, cursor
}

func damage(t *testing.T, path string, how func([]byte) []byte) []byte {
	t.Helper()
	damaged := how(must(os.ReadFile(path)))
	check(t, os.WriteFile(path, damaged, 0o600))
	return damaged
}

func overwritePageWith(text string) func([]byte) []byte {
	return func(file []byte) []byte {
		copy(file[bytes.Index(file, []byte(text))/pageSize*pageSize:], bytes.Repeat([]byte{0xab}, pageSize))
		return file
	}
}

func checkRecovered(t *testing.T, s *Store, damaged []byte, oldCursor string, leastRows int) {
	t.Helper()
	ctx := t.Context()
	events := must(s.Events(ctx, api.EventsRequest{Type: api.EventStoreRecovered}))
	if len(events) != 1 {
		t.Fatalf("%d recoveries", len(events))
	}
	if !bytes.Equal(must(os.ReadFile(events[0].Data.Path)), damaged) {
		t.Error("the file that was set aside has changed")
	}
	if n := len(must(s.History(ctx, api.HistoryRequest{Limit: filledRows}))); n < leastRows {
		t.Errorf("%d commands were saved, want at least %d", n, leastRows)
	}
	if leastRows > 0 {
		equal(t, sessionIDs(s.LiveSessions(ctx)), "1aaaaaaa")
	}
	_, err := s.Events(ctx, api.EventsRequest{After: oldCursor})
	equal(t, api.CodeOf(err), api.CodeCursorExpired)
	apply(t, s, event("b", "s", 0))
	check(t, verify(ctx, s.path))
}

func TestOpenSalvages(t *testing.T) {
	for name, c := range map[string]struct {
		how       func([]byte) []byte
		leastRows int
	}{
		"a page of rows":  {overwritePageWith("row-150-"), filledRows - 20},
		"the first rows":  {overwritePageWith("row-5-"), filledRows - 20},
		"the last rows":   {overwritePageWith("row-299-"), filledRows - 20},
		"the epoch's row": {func(b []byte) []byte { clear(b[pageSize : 2*pageSize]); return b }, filledRows},
		"cut short":       {func(b []byte) []byte { return b[:len(b)-5*pageSize-100] }, filledRows / 2},
		"the header":      {overwritePageWith("SQLite format"), 0},
		"not a database":  {func([]byte) []byte { return []byte(strings.Repeat("text\n", 100)) }, 0},
	} {
		t.Run(name, func(t *testing.T) {
			path, cursor := filled(t, 1)
			damaged := damage(t, path, c.how)
			checkRecovered(t, openAt(t, path), damaged, cursor, c.leastRows)
		})
	}
}

func TestRepairWhileOthersRead(t *testing.T) {
	path, cursor := filled(t, checkedSize)
	damaged := damage(t, path, overwritePageWith("row-150-"))
	s, ctx := openAt(t, path), t.Context()
	everyRow := api.HistoryRequest{Limit: filledRows}
	if _, err := s.History(ctx, everyRow); !IsDamaged(err) || api.CodeOf(err) != api.CodeUnavailable {
		t.Fatalf("History = %v", err)
	}
	_, followed := follow(ctx, s, api.SubscribeRequest{After: cursor})
	var readers sync.WaitGroup
	for range 3 {
		readers.Go(func() {
			_, err := s.History(ctx, everyRow)
			if IsDamaged(err) {
				err = s.Repair(ctx)
			}
			if err != nil {
				t.Error(err)
			}
		})
	}
	readers.Wait()
	equal(t, api.CodeOf(<-followed), api.CodeCursorExpired)
	checkRecovered(t, s, damaged, cursor, filledRows-20)
}

func TestSalvageCutShortIsFinished(t *testing.T) {
	path, _ := filled(t, 1)
	check(t, os.Rename(path, path+readySuffix))
	equal(t, sessionIDs(openAt(t, path).LiveSessions(t.Context())), "1aaaaaaa")
}
