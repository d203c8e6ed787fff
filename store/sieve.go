package store

import (
	"cmp"
	"context"
	"database/sql"
	"iter"
	"maps"
	"slices"
	"sync"
)

const (
	// blockRows is how many commands, by their numbers, share one filter of blockBits.
	blockRows = 64
	blockBits = 8192
	// shortestGram is the shortest text that the sieve can look for.
	shortestGram = 3
)

// sieve tells which blocks of commands may have a text in them, so that a search reads
// few. It is in memory, at 16 bytes a command. An index in the file would be one more
// place to purge text from, and one more write for each command.
type sieve struct {
	// reading is held while rows are read into it. read is the last one's number.
	reading sync.Mutex
	read    int64

	mu     sync.Mutex
	blocks map[int64]*block
}

// block may claim more than its rows have, and never less.
type block struct {
	// latest is when the last of them started.
	latest int64
	grams  [blockBits / 64]uint64
}

// grams yields a bit for each run of 3 and of 4 bytes, in either case as SQLite's lower has it.
func grams(text string) iter.Seq[uint32] {
	const spread, keep = 0x9e3779b1, 32 - 13
	return func(yield func(uint32) bool) {
		var last uint32
		for i := range len(text) {
			c := text[i]
			if 'A' <= c && c <= 'Z' {
				c += 'a' - 'A'
			}
			if last = last<<8 | uint32(c); i >= 2 && !yield(last&0xffffff*spread>>keep) || i >= 3 && !yield(last*spread>>keep) {
				return
			}
		}
	}
}

// sifted is what the sieve takes of a row.
type sifted struct {
	n, started int64
	text       string
}

func (s *sieve) add(row sifted) {
	s.mu.Lock()
	defer s.mu.Unlock()
	b := s.blocks[row.n/blockRows]
	if b == nil {
		b = &block{latest: row.started}
		s.blocks[row.n/blockRows] = b
	}
	b.latest = max(b.latest, row.started)
	for bit := range grams(row.text) {
		b.grams[bit/64] |= 1 << (bit % 64)
	}
}

// catchUp reads the rows that it has not, whoever wrote them.
func (s *sieve) catchUp(ctx context.Context, q querier) error {
	const batch = 4096
	s.reading.Lock()
	defer s.reading.Unlock()
	scan := func(rows *sql.Rows) (row sifted, err error) {
		err = rows.Scan(&row.n, &row.started, &row.text)
		return row, err
	}
	for {
		rows, err := collect(ctx, q, scan, `SELECT n, started_at, text FROM commands WHERE n > ? ORDER BY n LIMIT ?`, s.read, batch)
		for _, row := range rows {
			s.add(row)
			s.read = row.n
		}
		if err != nil || len(rows) < batch {
			return err
		}
	}
}

// forgetBefore drops the blocks whose commands all started before then, and are gone.
func (s *sieve) forgetBefore(started int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	maps.DeleteFunc(s.blocks, func(_ int64, b *block) bool { return b.latest < started })
}

type candidate struct{ first, latest int64 }

// candidates come with the latest first.
func (s *sieve) candidates(text string, since int64) (found []candidate) {
	bits := slices.Collect(grams(text[:min(len(text), 64)]))
	s.mu.Lock()
	for number, b := range s.blocks {
		if b.latest >= since && !slices.ContainsFunc(bits, func(bit uint32) bool { return b.grams[bit/64]&(1<<(bit%64)) == 0 }) {
			found = append(found, candidate{number * blockRows, b.latest})
		}
	}
	s.mu.Unlock()
	slices.SortFunc(found, func(a, b candidate) int { return cmp.Compare(b.latest, a.latest) })
	return found
}
