package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/lake-terminal/lake/integration/qualify"
	"github.com/lake-terminal/lake/node/agent"
)

// probeWait is how long a person gets to hand the probe to an agent.
const probeWait = 5 * time.Minute

func (a *app) qualify(ctx context.Context) error {
	executable, err := os.Executable()
	if err != nil {
		return err
	}
	ctx = a.untilInterrupted(ctx)
	var rows []qualify.Row
	switch words := append(a.line.rest, ""); {
	case words[0] == "synthetic" && len(words) == 3:
		rows, err = qualify.Synthetic(ctx, qualify.Options{Lake: executable, Provider: words[1]})
	case words[0] == "concurrent" && len(words) == 2:
		rows, err = qualify.Synthetic(ctx, qualify.Options{Lake: executable, Provider: "all", Together: true})
	case words[0] == "real" && len(words) == 3:
		rows, err = a.probe(ctx, executable, words[1])
	default:
		return usagef("say which check to run. After lake test integration, write: synthetic all, synthetic PROVIDER, concurrent, or real PROVIDER")
	}
	if errors.Is(err, context.Canceled) {
		return exitStatus(statusInterrupted)
	}
	if err := show(a, rows, err, a.printVerdicts); err != nil {
		return err
	}
	if failures := qualify.Failures(rows); failures > 0 {
		return fmt.Errorf("%d of %s failed. For a real agent, see why with: lake explain ID", failures, counted(len(rows), "check"))
	}
	a.say("%s passed", counted(len(rows), "check"))
	return nil
}

func (a *app) printVerdicts(rows []qualify.Row) error {
	t := table{header: []string{"RESULT", "CASE", "EXPECTED", "OBSERVED"}}
	for _, r := range rows {
		if r.Passed {
			t.add(toneGood, "ok", r.Case, r.Expected, r.Observed)
		} else {
			t.add(toneBad, "FAIL", r.Case, r.Expected, r.Observed)
		}
	}
	return a.printTable(t, "nothing was checked")
}

func (a *app) probe(ctx context.Context, executable, provider string) ([]qualify.Row, error) {
	wait, err := a.line.duration("--timeout")
	if err = cmp.Or(err, checkProvider(provider)); err == nil {
		err = a.connect(ctx)
	}
	if err != nil {
		return nil, err
	}
	probe, err := qualify.NewProbe(ctx, a.service, executable)
	if err != nil {
		return nil, err
	}
	wait = cmp.Or(wait, probeWait)
	a.say("ask %s to run this command, within %s:", provider, wait)
	_, _ = fmt.Fprintf(a.Err, "\n    %s\n\n", probe.Command)
	ctx, cancel := context.WithTimeout(ctx, wait)
	defer cancel()
	rows, err := probe.Await(ctx, provider)
	if errors.Is(err, context.DeadlineExceeded) {
		err = fmt.Errorf("the probe was not seen within %s. Check that the agent ran it with this LAKE_HOME; a sandboxed one needs hooks or the MCP tools", wait)
	}
	return rows, err
}

func checkProvider(name string) error {
	settings, err := loadSettings()
	if names := agent.Names(settings.Agents); err == nil && !slices.Contains(names, name) {
		return usagef("there is no provider %.40q. Use one of: %s", name, strings.Join(names, ", "))
	}
	return err
}
