package redact

import (
	"regexp"
	"strings"
	"sync"
)

// shape is a kind of secret that can be told from its own text. Its pattern is
// compiled, and run on a line, only when the line has one of its keywords.
type shape struct {
	keywords []string
	pattern  func() *regexp.Regexp
}

func newShape(pattern string, keywords ...string) shape {
	return shape{keywords, sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })}
}

var shapes = sync.OnceValue(func() []shape {
	return []shape{
		// Code hosts and package registries.
		newShape(`gh[pousr]_[A-Za-z0-9]{20,}`, "ghp_", "gho_", "ghu_", "ghs_", "ghr_"),
		newShape(`github_pat_\w{22,}`, "github_pat_"),
		newShape(`gl(?:pat|rt|dt|ptt|cbt)-[\w-]{20,}(?:\.\w+)*`, "glpat-", "glrt-", "gldt-", "glptt-", "glcbt-"),
		newShape(`ATATT3[\w=-]{30,}`, "ATATT3"),
		newShape(`\bnpm_[A-Za-z0-9]{30,}`, "npm_"),
		newShape(`pypi-Ag[\w-]{30,}`, "pypi-Ag"),
		newShape(`rubygems_[0-9a-f]{48}`, "rubygems_"),
		newShape(`dckr_[po]at_[\w-]{20,}`, "dckr_"),

		// Clouds and infrastructure.
		newShape(`\b(?:AKIA|ASIA)[A-Z0-9]{16}\b`, "AKIA", "ASIA"),
		newShape(`AIza[\w-]{30,}`, "AIza"),
		newShape(`\bya29\.[\w.-]{20,}`, "ya29."),
		newShape(`GOCSPX-[\w-]{20,}`, "GOCSPX-"),
		newShape(`do[opr]_v1_[0-9a-f]{40,}`, "_v1_"),
		newShape(`\bhv[sbr]\.[\w-]{24,}`, "hvs.", "hvb.", "hvr."),
		newShape(`\w{14}\.atlasv1\.[\w=-]{40,}`, ".atlasv1."),
		newShape(`tskey-[a-z]+-[\w-]{16,}`, "tskey-"),
		newShape(`\bdapi[0-9a-f]{32}`, "dapi"),
		newShape(`\bdp\.(?:pt|st|sa|ct)\.[\w.-]{30,}`, "dp."),
		newShape(`\b(?:glsa|sbp|sntry[su]|lin_api|ntn)_[\w=+/]{30,}`, "glsa_", "sbp_", "sntry", "lin_api_", "ntn_"),
		newShape(`AGE-SECRET-KEY-1[0-9A-Z]{50,}`, "AGE-SECRET-"),

		// Model providers.
		newShape(`\bsk-(?:(?:ant|proj|svcacct|admin|or)-[\w-]{20,}|[A-Za-z0-9]{20,}[\w-]*)`, "sk-"),
		newShape(`\b(?:hf_|gsk_|r8_|xai-|pplx-)[A-Za-z0-9]{30,}`, "hf_", "gsk_", "r8_", "xai-", "pplx-"),

		// Payments and messaging.
		newShape(`\b[sr]k_(?:live|test)_[A-Za-z0-9]{10,}`, "k_live_", "k_test_"),
		newShape(`whsec_[A-Za-z0-9+/=]{20,}`, "whsec_"),
		newShape(`shp(?:at|ca|pa|ss)_[0-9a-fA-F]{32}`, "shp"),
		newShape(`sq0(?:atp|csp)-[\w-]{22,}`, "sq0"),
		newShape(`(?:xox[abeprs]|xapp)-\d[A-Za-z0-9-]{8,}`, "xox", "xapp-"),
		newShape(`\bSG\.[\w-]{16,}\.[\w-]{16,}`, "SG."),
		newShape(`\d{8,10}:AA[\w-]{30,}`, ":AA"),

		// Webhooks, whose path is the credential.
		newShape(`hooks\.slack\.com/(?:services|workflows|triggers)/([\w/-]{8,})`, "hooks.slack.com/"),
		newShape(`discord(?:app)?\.com/api/(?:v\d+/)?webhooks/(\d+/[\w-]+)`, "/webhooks/"),
		newShape(`office\.com/webhook(?:b2)?/([\w@/-]{8,})`, "office.com/webhook"),
		newShape(`hooks\.zapier\.com/hooks/catch/([\w/]+)`, "hooks.zapier.com/"),

		// Lake's own invitations.
		newShape(`lake1_[\w-]{40,}`, "lake1_"),

		// Standards.
		newShape(`eyJ[\w-]{8,}\.[\w-]*\.[\w-]*(?:\.[\w-]+)*`, "eyJ"),
		newShape(`\b[Bb]earer +([\w.~+/-]{20,}=*)`, "earer "),
		newShape(`(?i)\b(?:identified (?:with \w+ )?by|(?:with|encrypted|login|user \S+) password) +'([^']+)'`,
			"IDENTIFIED ", "identified ", "PASSWORD '", "password '"),
		newShape(`<(?:password|passphrase|token|secret|apiKey)>([^<$]+)</`, "</"),
	}
})

func (f *spans) inShapes(s string) {
	for _, shape := range shapes() {
		for _, keyword := range shape.keywords {
			for at := strings.Index(s, keyword); at >= 0; at = indexFrom(s, keyword, at) {
				start := skipBack(s, at, func(c byte) bool { return !isLineEnd(c) })
				at = lineEnd(s, at)
				f.inMatches(shape.pattern(), s[start:at], start)
			}
		}
	}
}

// inURLs finds the password in scheme://user:password@host, and a token given as
// the user.
func (f *spans) inURLs(s string) {
	for at := strings.Index(s, "://"); at >= 0; at = indexFrom(s, "://", at) {
		at += len("://")
		rest := s[at:skip(s, at, func(c byte) bool { return !isSpace(c) && !among(c, `/"`) })]
		// People leave @ unescaped in passwords, so the last one ends it.
		end := strings.LastIndexByte(rest, '@')
		if end < 0 {
			f.inSlashedPassword(s, at, rest)
			continue
		}
		user, password, _ := strings.Cut(rest[:end], ":")
		if password == "" || password == "x-oauth-basic" {
			if doubtful.hides(user) {
				f.add(at, at+len(user))
			}
		} else if !isReference(password) && secret.hides(password) && !isPort(password) {
			f.add(at+len(user)+1, at+end)
		}
	}
}

// isPort knows the rest of host:8080?mail=a@b, which has no user in it.
func isPort(afterColon string) bool {
	end := skip(afterColon, 0, isDigit)
	return end > 0 && byteAt(afterColon, end) == '?' && strings.Contains(afterColon, "=")
}

// inSlashedPassword handles a password with a slash in it, as base64 ones have.
// What follows the colon is then neither a port nor part of an IPv6 address.
func (f *spans) inSlashedPassword(s string, at int, authority string) {
	user, port, ok := strings.Cut(authority, ":")
	if !ok || !all(user, isNameByte) || port == "" || all(port, isDigit) || !all(port, isBase64) {
		return
	}
	start := at + len(user) + 1
	if end := skip(s, start, isBase64); byteAt(s, end) == '@' {
		f.add(start, end)
	}
}
