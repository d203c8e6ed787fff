//go:build linux

// Command bench measures Lake beside tmux, in interleaved rounds of one run, and
// prints medians and ratios. docs/performance.md has the method.
package main

import (
	"errors"
	"flag"
	"fmt"
	"math"
	"os"
	"regexp"
	"slices"
	"text/tabwriter"
)

// measure is one row of the report.
type measure struct {
	name, unit string
	// take gives one round's figure for a keeper.
	take   func(*world, keeper) (float64, error)
	rounds int
	// peer, if set, gives the figure to compare with, in place of tmux's.
	peer func(*world) (float64, error)
	// text, if set, is also sent through a bare PTY, which is the limit for any keeper.
	text *text
	// The target is on Lake's figure over tmux's, or with alone on Lake's own.
	atLeast, atMost float64
	alone           bool
}

func measures() []measure {
	return []measure{
		{name: "plain text, attached", unit: "MB/s", take: attachedText, text: &plainText, atLeast: 2},
		{name: "colour-heavy text, detached", unit: "MB/s", take: detachedText(colourText), text: &colourText, atLeast: 6},
		{name: "CJK text, detached", unit: "MB/s", take: detachedText(cjkText), text: &cjkText, atLeast: 6},
		{name: "keystroke echo, median", unit: "ms", take: echo, rounds: 11, atMost: 1.25},
		{name: "printing the version", unit: "ms", take: version, atMost: 3},
		{name: "lake_exec of true, beside send-keys, wait-for and capture-pane", unit: "ms", take: execTrue, atMost: 0.25},
		{name: "a hook, beside lake --version", unit: "ms", take: hook, peer: func(w *world) (float64, error) { return version(w, lake{w}) }, atMost: 1.5},
		{name: "idle holder, 1 session", unit: "MiB PSS", take: idleHolder(1), rounds: 1, alone: true, atMost: 3},
		{name: "idle holder, 10 sessions", unit: "MiB PSS", take: idleHolder(10), rounds: 1, alone: true, atMost: 3},
		{name: "idle holder's wake-ups", unit: "in 10 s", take: idleWakeUps, rounds: 1, alone: true},
		{name: "100 sessions of 10,000 lines", unit: "MiB PSS", take: fullSessions, rounds: 1, atMost: 0.7},
		{name: "dashboard: a change shows in --watch", unit: "ms", take: watchChange, rounds: 1, alone: true, atMost: 100},
		{name: "dashboard: a change shows in --web", unit: "ms", take: inBrowser("change"), rounds: 1, alone: true, atMost: 100},
		{name: "dashboard: a key shows in --web beside a flooding tile, 95th percentile", unit: "ms", take: inBrowser("flood"), rounds: 1, alone: true, atMost: 100},
		{name: "dashboard: idle --watch", unit: "% of a core", take: idleWatch, rounds: 1, alone: true, atMost: 1},
		{name: "dashboard: idle --web, with Chromium", unit: "% of a core", take: idleWeb, rounds: 1, alone: true, atMost: 1},
		{name: "mesh: status of 100 hosts, beside parallel ssh", unit: "ms", take: fleetStatus, peer: statusBySSH, rounds: 1, atMost: 0.05},
		{name: "mesh: status of 100 hosts, beside a local one", unit: "ms", take: fleetStatus, peer: localStatus, rounds: 3, atMost: 3},
		{name: "mesh: exec of true, beside a ControlMaster", unit: "ms", take: remoteExec, peer: execBySSH, atMost: 1},
		{name: "mesh: echo in a flood, beside the round trip", unit: "ms", take: echoBesideFlood, peer: roundTrip, rounds: 3, atMost: 2},
		{name: "mesh: memory for each idle host", unit: "MiB", take: memoryPerHost, rounds: 1, alone: true, atMost: 1},
		{name: "crowd: status of 500 simulated hosts", unit: "ms", take: crowdStatus(500), rounds: 1, alone: true, atMost: math.Inf(1)},
		{name: "crowd: status of 2,000 simulated hosts", unit: "ms", take: crowdStatus(2000), rounds: 1, alone: true, atMost: math.Inf(1)},
	}
}

func main() {
	binary := flag.String("lake", "bin/lake", "the binary to measure")
	rounds := flag.Int("rounds", 5, "rounds of each timed measure")
	only := flag.String("only", "", "a regular expression for the measures to take")
	flag.Parse()
	if err := run(*binary, *rounds, *only); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(binary string, rounds int, only string) (err error) {
	wanted, err := regexp.Compile(only)
	if err != nil {
		return err
	}
	w, err := newWorld(binary)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, w.remove()) }()

	report := "\tbare PTY\tLake\t" + w.peerVersion + " or the peer named\tratio\ttarget\t\n"
	for _, m := range measures() {
		if !wanted.MatchString(m.name) {
			continue
		}
		if m.rounds == 0 {
			m.rounds = rounds
		}
		fmt.Fprintln(os.Stderr, "measuring", m.name)
		row, err := m.row(w)
		if err != nil {
			return fmt.Errorf("%s: %w", m.name, err)
		}
		report += row
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	_, err = fmt.Fprint(table, report)
	return errors.Join(err, table.Flush())
}

func (m measure) row(w *world) (string, error) {
	keepers := []keeper{lake{w}, tmux{w}}
	if m.alone {
		keepers = keepers[:1]
	}
	figures := make([][]float64, len(keepers))
	var bare []float64
	for range m.rounds {
		if m.text != nil {
			figure, err := drained(w, *m.text)
			if err != nil {
				return "", err
			}
			bare = append(bare, figure)
		}
		for i, k := range keepers {
			take := m.take
			if i > 0 && m.peer != nil {
				take = func(w *world, _ keeper) (float64, error) { return m.peer(w) }
			}
			figure, err := take(w, k)
			if err = errors.Join(err, w.endAll()); err != nil {
				return "", err
			}
			figures[i] = append(figures[i], figure)
		}
	}
	judged, peer, ratio, times := median(figures[0]), "", "", ""
	if !m.alone {
		judged /= median(figures[1])
		peer, ratio, times = spread(figures[1]), fmt.Sprintf("%.3g×", judged), "×"
	}
	target, met := fmt.Sprintf("at most %g%s", m.atMost, times), judged <= m.atMost
	if m.atLeast > 0 {
		target, met = fmt.Sprintf("at least %g%s", m.atLeast, times), judged >= m.atLeast
	}
	verdict := "met"
	if !met {
		verdict = "MISSED"
	} else if math.IsInf(m.atMost, 1) {
		target, verdict = "none", ""
	}
	return fmt.Sprintf("%s (%s)\t%s\t%s\t%s\t%s\t%s\t%s\n", m.name, m.unit, spread(bare), spread(figures[0]), peer, ratio, target, verdict), nil
}

func median(figures []float64) float64 { return slices.Sorted(slices.Values(figures))[len(figures)/2] }

func spread(figures []float64) string {
	switch len(figures) {
	case 0:
		return ""
	case 1:
		return fmt.Sprintf("%.3g", figures[0])
	}
	return fmt.Sprintf("%.3g (%.3g to %.3g)", median(figures), slices.Min(figures), slices.Max(figures))
}
