package watch

import (
	"slices"
	"strings"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/lake-terminal/lake/cmd/lake/internal/tui"
	"github.com/lake-terminal/lake/hub/live"
	"github.com/lake-terminal/lake/transport/api"
)

// drawScreen gives the last rows, which is where the news is.
func drawScreen(p live.Picture, size api.Size) (lines []string) {
	if p.Note != "" {
		return strings.Split(ansi.Wrap(tui.Safe(p.Note), size.Cols, ""), "\n")
	}
	for _, row := range p.Rows[max(len(p.Rows)-max(size.Rows, 0), 0):] {
		var line strings.Builder
		for _, run := range row {
			style := lipgloss.NewStyle().Bold(run.Bold).Faint(run.Faint).Italic(run.Italic).Underline(run.Underline).Reverse(run.Inverse)
			line.WriteString(style.Foreground(lipgloss.Color(run.FG)).Background(lipgloss.Color(run.BG)).Render(run.Text))
		}
		lines = append(lines, line.String())
	}
	return lines
}

// tiles gives the page of the grid that has the selected session, and its shape.
func (m *model) tiles() (sessions []api.Session, across int, tile api.Size) {
	const leastCols, leastRows = 40, 10
	all, size := m.listed(), m.bodySize()
	for across = 1; across*across < len(all) && size.Cols/(across+1) >= leastCols; {
		across++
	}
	down := max(min((len(all)+across-1)/across, size.Rows/leastRows), 1)
	at := max(slices.IndexFunc(all, func(s api.Session) bool { return s.Ref == m.nav.Selected }), 0)
	first := at - at%(across*down)
	return all[first:min(first+across*down, len(all))], across, api.Size{Cols: size.Cols / across, Rows: size.Rows / down}
}

func (m *model) grid() (lines []string) {
	sessions, across, size := m.tiles()
	inner := api.Size{Cols: max(size.Cols-2, 0), Rows: max(size.Rows-2, 0)}
	for row := range slices.Chunk(sessions, across) {
		band := make([]string, inner.Rows+2)
		for i, s := range row {
			m.targets = append(m.targets, target{x: i * size.Cols, y: bodyTop + len(lines), size: size, ref: s.Ref})
			edge, weight := lipgloss.RoundedBorder(), "2"
			if s.Ref == m.nav.Selected {
				edge, weight = lipgloss.ThickBorder(), "1"
			}
			words, colour := tui.Standing(s)
			title := ansi.Truncate(" "+tui.Paint("1", tui.Clip(tui.Safe(s.Label()), max(inner.Cols/2, 1)))+" "+tui.Safe(tui.Who(s))+" "+tui.Paint(colour, words)+" ", inner.Cols, "")
			tile := []string{tui.Paint(weight, edge.TopLeft) + title + tui.Paint(weight, strings.Repeat(edge.Top, max(inner.Cols-ansi.StringWidth(title), 0))+edge.TopRight)}
			for _, line := range box(drawScreen(m.pictures[s.Ref], inner), inner) {
				tile = append(tile, tui.Paint(weight, edge.Left)+line+tui.Paint(weight, edge.Right))
			}
			band = beside(band, "", append(tile, tui.Paint(weight, edge.BottomLeft+strings.Repeat(edge.Bottom, inner.Cols)+edge.BottomRight)))
		}
		lines = append(lines, band...)
	}
	return lines
}
