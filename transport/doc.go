// Package transport carries Lake's operations over any byte stream: framing,
// the version exchange, the table of operations, the one gate that checks a
// caller's rights, and the client. docs/protocol.md describes the bytes.
//
// One stream carries one operation, so closing the stream cancels it.
//
// This package is not part of Lake's Go API; its sub-package api is.
package transport
