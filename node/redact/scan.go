package redact

import "strings"

func isDigit(c byte) bool { return '0' <= c && c <= '9' }
func isUpper(c byte) bool { return 'A' <= c && c <= 'Z' }
func isLower(c byte) bool { return 'a' <= c && c <= 'z' }
func isAlnum(c byte) bool { return isDigit(c) || isUpper(c) || isLower(c) }
func isBlank(c byte) bool { return c == ' ' || c == '\t' }
func isQuote(c byte) bool { return c == '"' || c == '\'' }

// isSpace includes control characters, so that an escape sequence ends a word.
func isSpace(c byte) bool { return c <= ' ' }

func isVariableByte(c byte) bool { return isAlnum(c) || c == '_' }
func isNameByte(c byte) bool     { return isVariableByte(c) || c == '-' || c == '.' }
func isBase64(c byte) bool       { return isAlnum(c) || c == '+' || c == '/' || c == '=' }

func among(c byte, set string) bool { return strings.IndexByte(set, c) >= 0 }

// byteAt reads a line end outside s, so that its edges need no special case.
func byteAt(s string, i int) byte {
	if i < 0 || i >= len(s) {
		return '\n'
	}
	return s[i]
}

// skip gives the end of the run of bytes that starts at i.
func skip(s string, i int, in func(byte) bool) int {
	for i < len(s) && in(s[i]) {
		i++
	}
	return i
}

// skipBack gives the start of the run of bytes that ends at i.
func skipBack(s string, i int, in func(byte) bool) int {
	for i > 0 && in(s[i-1]) {
		i--
	}
	return i
}

func all(s string, in func(byte) bool) bool { return s != "" && skip(s, 0, in) == len(s) }

func indexFrom(s, sub string, from int) int {
	if i := strings.Index(s[from:], sub); i >= 0 {
		return from + i
	}
	return -1
}

func isLineEnd(c byte) bool { return c == '\n' || c == '\r' }

func lineEnd(s string, i int) int {
	return skip(s, i, func(c byte) bool { return !isLineEnd(c) })
}

// closingQuote finds the quote that ends a string whose content starts at i, or
// else the end of the line.
func closingQuote(s string, i int, quote byte) (end int, closed bool) {
	for ; i < len(s) && !isLineEnd(s[i]); i++ {
		switch {
		case s[i] == quote:
			return i, true
		case s[i] == '\\' && quote == '"' && i+1 < len(s):
			i++
		}
	}
	return i, false
}
