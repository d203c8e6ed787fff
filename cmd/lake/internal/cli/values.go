package cli

import (
	"math"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/lake-terminal/lake/transport/api"
)

// parseDuration takes Go's forms, days and weeks, and a bare number of seconds.
func parseDuration(text string) (time.Duration, bool) {
	for suffix, unit := range map[string]time.Duration{"": time.Second, "d": 24 * time.Hour, "w": 7 * 24 * time.Hour} {
		number, found := strings.CutSuffix(text, suffix)
		if count, err := strconv.ParseFloat(number, 64); found && err == nil {
			total := count * float64(unit)
			return time.Duration(total), total >= 1 && total < math.MaxInt64
		}
	}
	d, err := time.ParseDuration(text)
	return d, err == nil && d > 0
}

// duration gives an option's value, or 0 if it was not given.
func (l *commandLine) duration(name string) (time.Duration, error) {
	d, ok := parseDuration(l.options[name])
	if !ok && l.has(name) {
		return 0, usagef("%s %.40q is not a length of time above zero. Write it as 500ms, 30s, 5m, 2h or 7d", name, l.options[name])
	}
	return d, nil
}

func (l *commandLine) timeoutMS() (int64, error) {
	d, err := l.duration("--timeout")
	return int64(math.Ceil(float64(d) / float64(time.Millisecond))), err
}

// count gives an option's value, or 0 if it was not given.
func (l *commandLine) count(name string, most int) (int, error) {
	if !l.has(name) {
		return 0, nil
	}
	n, err := strconv.Atoi(l.options[name])
	if err != nil || n < 1 || n > most {
		return 0, usagef("%s %.40q is not a whole number from 1 to %d. Give one that is", name, l.options[name], most)
	}
	return n, nil
}

func isSeparator(r rune) bool { return r == ',' || unicode.IsSpace(r) }

func (l *commandLine) list(name string) []string {
	return strings.FieldsFunc(l.options[name], isSeparator)
}

func (l *commandLine) since() (time.Time, error) {
	text := l.options["--since"]
	for _, layout := range []string{time.RFC3339, time.DateTime, "2006-01-02 15:04", time.DateOnly} {
		if at, err := time.ParseInLocation(layout, text, time.Local); err == nil {
			return at, nil
		}
	}
	d, err := l.duration("--since")
	if d == 0 {
		return time.Time{}, err
	}
	return time.Now().Add(-d), nil
}

func parseSize(text string) (api.Size, error) {
	width, height, _ := strings.Cut(strings.ToLower(text), "x")
	cols, _ := strconv.Atoi(width)
	rows, _ := strconv.Atoi(height)
	if size := (api.Size{Cols: cols, Rows: rows}); size == size.Clamp() {
		return size, nil
	}
	return api.Size{}, usagef("--size %.40q is not a size up to %dx%[2]d. Write columns and rows, as in 80x24", text, api.MaxDimension)
}
