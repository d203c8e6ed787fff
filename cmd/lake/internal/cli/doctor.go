package cli

import (
	"cmp"
	"context"
	"fmt"

	"github.com/lake-terminal/lake/cmd/lake/internal/doctor"
	"github.com/lake-terminal/lake/cmd/lake/internal/tui"
)

func (a *app) doctor(ctx context.Context) error {
	m, err := machine()
	opts, lost := nodeOptions()
	if err = cmp.Or(err, lost); err != nil {
		return err
	}
	opts.Surroundings = a.surroundings()
	opts.Person = false
	report := doctor.Run(ctx, doctor.Options{Machine: m, Node: opts, Full: a.line.has("--full")})
	if err := show(a, report, nil, a.printFindings); err != nil || report.Problems == 0 {
		return err
	}
	return fmt.Errorf("found %s. Each has its fix beside it", counted(report.Problems, "problem"))
}

func (a *app) printFindings(report doctor.Report) error {
	tones := map[string]tone{doctor.OK: toneGood, doctor.Warning: toneWarn, doctor.Problem: toneBad}
	for _, f := range report.Findings {
		_ = a.printf("%s  %-11s  %s\n", a.paint(tones[f.Verdict], fmt.Sprintf("%-7s", f.Verdict)), f.Check, tui.Safe(a.shortenHome(f.Detail)))
		if f.Fix != "" {
			_ = a.printf("%22s%s %s\n", "", a.paint(toneBold, "fix:"), tui.Safe(string(f.Fix)))
		}
	}
	return a.printf("\n%s", a.describeAttribution(report.Identity))
}
