// Package agents tests Lake against the real coding agents, whose versions are
// pinned in package.json and extra/package.json. A mock on loopback plays their
// model, in Linux namespaces that reach no other network or process.
//
// Claude Code and Codex need npm ci here. Gemini CLI and OpenCode need npm ci in
// extra, and LAKE_TEST_ALL_AGENTS=1.
package agents
