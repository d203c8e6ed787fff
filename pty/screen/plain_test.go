package screen

import (
	"slices"
	"testing"
)

func TestPlain(t *testing.T) {
	for input, want := range map[string]string{
		"a\r\nb\r\r\nc\rd\r":                    "a\nb\r\nc\rd\r",
		"\t\x00\xff\x9c\b\x7f日本":                "\t\x00\xff\x9c\b\x7f日本",
		"\a\x0e\x0f\x1b[1;31mred\x1b(B\x1b[m":   "red",
		"\x1b]0;✳ a\nb\ax\x1bPq\a\n\x1b\\y":     "xy",
		"\x1b]0;open\x1b[mz":                    "z",
		"a\x1b[1\r\nmb":                         "a\nb",
		"\x1b[1\x18a\x1b日":                      "a日",
		"progress\r\x1b[Kdone\x1b[0m\r\n\x1b[3": "progress\rdone\n",
	} {
		for _, size := range []int{1, 2, len(input)} {
			equal(t, input, strip([]byte(input), size), want)
		}
	}
}

func strip(data []byte, size int) string {
	var plain Plain
	var out []byte
	for part := range slices.Chunk(data, size) {
		out = plain.Append(out, part)
	}
	return string(plain.Flush(out))
}
