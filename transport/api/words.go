package api

import (
	"encoding/json"
	"unicode/utf8"
)

// Words are strings that may hold any bytes, as arguments and variables do. JSON
// cannot, so one that is not UTF-8 is written as {"base64": "…"}.
type Words []string

type word string

type binaryWord struct {
	Base64 []byte `json:"base64"`
}

func (w word) MarshalJSON() ([]byte, error) {
	if utf8.ValidString(string(w)) {
		return json.Marshal(string(w))
	}
	return json.Marshal(binaryWord{[]byte(w)})
}

func (w *word) UnmarshalJSON(text []byte) error {
	if text[0] != '{' {
		return json.Unmarshal(text, (*string)(w))
	}
	var binary binaryWord
	err := json.Unmarshal(text, &binary)
	*w = word(binary.Base64)
	return err
}

func convert[To, From ~string](from []From) (to []To) {
	for _, s := range from {
		to = append(to, To(s))
	}
	return to
}

// MarshalJSON implements json.Marshaler.
func (w Words) MarshalJSON() ([]byte, error) { return json.Marshal(convert[word](w)) }

// UnmarshalJSON implements json.Unmarshaler.
func (w *Words) UnmarshalJSON(text []byte) error {
	var words []word
	err := json.Unmarshal(text, &words)
	*w = convert[string](words)
	return err
}

// CommandLine is a command as shell text, or as an argument list whose members
// reach the program unchanged. At most one is set.
type CommandLine struct {
	Text string
	Args []string
}

type wireCommand struct {
	Text word  `json:"text,omitempty"`
	Args Words `json:"args,omitempty"`
}

// IsZero reports whether there is no command.
func (c CommandLine) IsZero() bool { return c.Text == "" && len(c.Args) == 0 }

// MarshalJSON implements json.Marshaler.
func (c CommandLine) MarshalJSON() ([]byte, error) {
	return json.Marshal(wireCommand{word(c.Text), c.Args})
}

// UnmarshalJSON implements json.Unmarshaler.
func (c *CommandLine) UnmarshalJSON(text []byte) error {
	var wire wireCommand
	err := json.Unmarshal(text, &wire)
	*c = CommandLine{string(wire.Text), wire.Args}
	return err
}
