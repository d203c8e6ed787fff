package screen

import "bytes"

// Cues are the ways in which a program speaks of itself, beside its title.
type Cues struct {
	// Alerts counts its bells and notifications. Alert is the last one's text.
	Alerts int64
	Alert  string
	// Status is its last report of its own state, by OSC 7501.
	Status string
}

const maxCue = 500

// Cues gives those that have been seen.
func (s *Screen) Cues() Cues { return s.cues }

// ForgetStatus is for when the program that reported one has ended.
func (s *Screen) ForgetStatus() { s.cues.Status = "" }

func (c *Cues) alert(text []byte) {
	c.Alerts, c.Alert = c.Alerts+1, printable(string(text[:min(len(text), maxCue)]))
}

// osc takes iTerm2's, rxvt's and kitty's notifications.
func (c *Cues) osc(number int, args []byte) {
	first, rest := cutField(args)
	switch subcommand, _ := cutNumber(args); {
	case number == 9 && subcommand < 0: // with a number it is one of ConEmu's, such as a progress bar
		c.alert(args)
	case number == 777 && string(first) == "notify":
		c.alert(bytes.Replace(rest, []byte(";"), []byte(": "), 1))
	case number == 99 && len(rest) > 0 && !bytes.Contains(first, []byte("p=?")):
		c.alert(rest)
	case number == 7501:
		c.Status = printable(string(args[:min(len(args), maxCue)]))
	}
}
