package store

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/lake-terminal/lake/transport/api"
)

func TestPurgeKeepsWhatIsLiveOrRecent(t *testing.T) {
	s, ctx := fresh(t), t.Context()
	for _, session := range []*Session{live("1live000"), ended("2old0000", "old", 1), ended("3new0000", "new", 9)} {
		apply(t, s, Change{Session: session, Output: &SavedOutput{session.ID, "text"},
			Processes: &ProcessSet{SessionID: session.ID, At: at(0), Live: []api.Process{{PID: 1}}}})
	}
	started := event(api.EventCommandStarted, "2old0000", 1)
	started.Event.Data = api.EventData{CommandID: "old", Text: "ls"}
	apply(t, s, started, Change{Command: running("running", "1live000", "top")},
		Change{Command: finished("old", "2old0000", "ls", 1, 0)}, Change{Command: finished("new", "3new0000", "ls", 9, 0)})

	equal(t, must(s.Purge(ctx, Retention{})), api.PurgeResult{})
	equal(t, must(s.Purge(ctx, Retention{CommandsBefore: at(5)})), api.PurgeResult{Sessions: 1, Commands: 1, Processes: 1, Outputs: 1})
	equal(t, commandIDs(s.History(ctx, api.HistoryRequest{})), "new running")
	equal(t, must(s.Events(ctx, api.EventsRequest{}))[0].Data, api.EventData{CommandID: "old"})
	equal(t, must(s.Purge(ctx, Retention{DropOutput: true})), api.PurgeResult{Outputs: 2})
	equal(t, must(s.Purge(ctx, Retention{CommandsBefore: at(99), EventsBefore: at(99)})), api.PurgeResult{Sessions: 1, Commands: 1, Processes: 1, Events: 1})
	equal(t, sessionIDs(s.LiveSessions(ctx)), "1live000")
}

func TestPurgedTextLeavesTheFiles(t *testing.T) {
	s := fresh(t)
	const word, rows = "FORGETME", 1200
	// Rows of many sizes that are mixed and then grow make SQLite move them about.
	random := rand.New(rand.NewPCG(1, 2))
	var starts, ends []Change
	for i := range rows {
		text, minute := "keep", 9
		if i%2 == 0 {
			text, minute = word, 1
		}
		text = strings.Repeat(text, 1+random.IntN(60))
		start := event(api.EventCommandStarted, "s", minute)
		start.Event.Data.Text, start.Command = text, running(fmt.Sprint(i), "s", text)
		starts, ends = append(starts, start), append(ends, Change{Command: finished(fmt.Sprint(i), "s", text, minute, 0)})
	}
	old := ended("1aaaaaaa", word, 1)
	apply(t, s, starts...)
	apply(t, s, append(ends, Change{Session: old, Output: &SavedOutput{old.ID, strings.Repeat(word, 9000)},
		Processes: &ProcessSet{SessionID: old.ID, At: at(1), Live: []api.Process{{PID: 1, Args: []string{word}}}}})...)
	if !bytes.Contains(contents(t, s.path), []byte(word)) {
		t.Fatal("the search cannot see stored text")
	}
	equal(t, must(s.Purge(t.Context(), Retention{CommandsBefore: at(5)})).Commands, rows/2)
	if n := bytes.Count(contents(t, s.path), []byte(word)); n > 0 {
		t.Errorf("%d copies remain", n)
	}
}

func TestPurgeSaysWhenAReaderKeepsTextInTheLog(t *testing.T) {
	s := fresh(t)
	apply(t, s, Change{Command: finished("a", "s", "FORGETME", 1, 0)})
	reader := outsider(t, s.path, `BEGIN`, `SELECT count(*) FROM commands`)
	result, err := s.Purge(t.Context(), Retention{CommandsBefore: at(5)})
	equal(t, result.Commands, 1)
	equal(t, api.CodeOf(err), api.CodeUnavailable)

	must(reader.Exec(`ROLLBACK`))
	must(s.Purge(t.Context(), Retention{CommandsBefore: at(5)}))
	if bytes.Contains(contents(t, s.path), []byte("FORGETME")) {
		t.Error("the text remains")
	}
}
