package holder

import (
	"slices"
	"strings"
	"time"

	"github.com/lake-terminal/lake/pty/keys"
	"github.com/lake-terminal/lake/pty/screen"
)

const (
	// answerWait is how long a client gets before the holder answers for it.
	answerWait = time.Second
	// lateWait is how long after that its own answer is still expected, and dropped.
	lateWait = time.Minute
	// maxQueries bounds those that are outstanding.
	maxQueries = 256
)

// queries are the ones put to a client that every terminal answers, oldest
// first. Others, such as for a colour, rightly go unanswered in some terminals.
type queries struct {
	open []*query
}

type query struct {
	kind   screen.QueryKind
	client *client
	// answer is the holder's own, which is nil once it has been given.
	answer []byte
	timer  *time.Timer
}

// ask gets a program's query exactly one answer.
func (s *session) ask(q *screen.Query) {
	c := s.clients.lead()
	if c == nil || !c.paces() || len(s.queries.open) >= maxQueries {
		s.answer(q.Answer)
		return
	}
	c.send(q.Raw)
	if q.Kind == screen.QueryOther {
		return
	}
	open := &query{kind: q.Kind, client: c, answer: slices.Clone(q.Answer)}
	open.timer = s.after(answerWait, func() {
		if open.answer == nil {
			s.queries.forget(open)
			return
		}
		s.answer(open.answer)
		open.answer = nil
		open.timer.Reset(lateWait)
	})
	s.queries.open = append(s.queries.open, open)
}

func (s *session) answer(answer []byte) {
	if len(answer) > 0 && s.input.size() < maxInput {
		s.write(answer)
	}
}

func (q *queries) forget(done *query) {
	done.timer.Stop()
	done.answer = nil
	q.open = slices.DeleteFunc(q.open, func(open *query) bool { return open == done })
}

// answerFor answers what a client that is leaving has not.
func (s *session) answerFor(c *client) {
	for _, open := range slices.Clone(s.queries.open) {
		if open.client == c {
			s.answer(open.answer)
			s.queries.forget(open)
		}
	}
}

// withoutLateAnswers notes the answers in a client's input, and removes those
// that the holder has already given.
func (s *session) withoutLateAnswers(c *client, input []byte) []byte {
	if len(s.queries.open) == 0 {
		return input
	}
	kept := make([]byte, 0, len(input))
	for len(input) > 0 {
		token, _ := keys.Split(input)
		input = input[len(token):]
		kind := answerKind(token)
		if i := slices.IndexFunc(s.queries.open, func(q *query) bool { return q.client == c && q.kind == kind }); i >= 0 {
			late := s.queries.open[i].answer == nil
			if s.queries.forget(s.queries.open[i]); late {
				continue
			}
		}
		kept = append(kept, token...)
	}
	return kept
}

func answerKind(token keys.Token) screen.QueryKind {
	switch params, final, _ := token.CSI(); {
	case final == 'c' && strings.HasPrefix(params, "?"):
		return screen.QueryAttributes
	case final == 'c' && strings.HasPrefix(params, ">"):
		return screen.QuerySecondary
	case final == 'n' && !strings.HasPrefix(params, "?"):
		return screen.QueryStatus
	case final == 'R' && !strings.HasPrefix(params, "?"):
		return screen.QueryCursor
	}
	return screen.QueryOther
}
