//go:build linux

package chaos

import (
	"bufio"
	"fmt"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/lake-terminal/lake/integration/rig"
	"github.com/lake-terminal/lake/transport/api"
)

// subscriber is `lake --subscribe`, started again from its last cursor whenever it ends.
type subscriber struct {
	// from is how many events each node had before it.
	from       map[string]int
	complaints rig.Buffer

	mu   sync.Mutex
	seqs map[string][]string
}

func subscribe(w *world, status api.Status) *subscriber {
	s := &subscriber{from: map[string]int{}, seqs: map[string][]string{}}
	for _, m := range []*machine{w.hub, w.box} {
		s.from[m.id], _ = strconv.Atoi(m.sql(`SELECT count(*) FROM events`))
	}
	ctx := w.t.Context()
	go func() {
		for cursor := status.Cursor; ctx.Err() == nil; time.Sleep(50 * time.Millisecond) {
			cmd := w.hub.command("--subscribe", "--after", cursor)
			out, _ := cmd.StdoutPipe()
			if cmd.Stderr = &s.complaints; cmd.Start() != nil {
				continue
			}
			for lines := bufio.NewScanner(out); lines.Scan(); {
				if event, whole := decode[api.Event](lines.Text()); whole {
					s.mu.Lock()
					cursor, s.seqs[event.NodeID] = event.Cursor, append(s.seqs[event.NodeID], fmt.Sprint(event.Seq))
					s.mu.Unlock()
				}
			}
			_ = cmd.Wait()
		}
	}()
	return s
}

func (s *subscriber) seen(node string) []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.seqs[node])
}

func (s *subscriber) forgetOne() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for node, seqs := range s.seqs {
		s.seqs[node] = slices.Delete(seqs, len(seqs)/2, len(seqs)/2+1)
	}
}
