package cli

import (
	"context"
	_ "embed" // for the manual
	"fmt"
	"strings"
)

// manualText is the manual's prose. A line "# TOPIC: title" starts a topic, whose
// flags are added from the table.
//
//go:embed manual.txt
var manualText string

//go:embed summary.txt
var summaryText string

func (a *app) summary(context.Context) error { return a.printf("%s", summaryText) }

func (a *app) manual(context.Context) error {
	wanted := a.line.options["--help"]
	for _, f := range flags() {
		if strings.TrimLeft(f.name, "-") == strings.TrimLeft(wanted, "-") && !strings.Contains(manualText, "\n# "+wanted+":") {
			wanted = f.group
		}
	}
	parts := strings.Split(manualText, "\n# ")
	var out strings.Builder
	if wanted == "" {
		out.WriteString(parts[0] + "\n")
	}
	var topics []string
	for _, part := range parts[1:] {
		heading, prose, _ := strings.Cut(part, "\n")
		topic, title, _ := strings.Cut(heading, ": ")
		if topics = append(topics, topic); wanted == "" || wanted == topic {
			fmt.Fprintf(&out, "%s (lake --help %s)\n%s\n%s", a.paint(toneBold, strings.ToUpper(title)), topic, prose, flagList(topic))
		}
	}
	if out.Len() == 0 {
		return usagef("the manual has no topic %.40q. Choose one of: %s", wanted, strings.Join(topics, ", "))
	}
	return a.printf("%s\n", strings.TrimRight(out.String(), "\n"))
}

func flagList(group string) string {
	const column, width = 23, 80
	var out strings.Builder
	for _, f := range flags() {
		if f.group != group {
			continue
		}
		usage := strings.TrimSpace(f.name + " " + f.value)
		if f.run != nil && f.session {
			usage = "S " + usage
		}
		line := "  " + usage
		for word := range strings.FieldsSeq(f.help) {
			if len(line)+len(word) >= width {
				out.WriteString(line + "\n")
				line = ""
			}
			line = fmt.Sprintf("%-*s %s", column, line, word)
		}
		out.WriteString(line + "\n")
	}
	if out.Len() > 0 {
		out.WriteString("\n")
	}
	return out.String()
}
