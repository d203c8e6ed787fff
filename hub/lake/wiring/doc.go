// Package wiring is the only place where Lake's parts are put together: Connect reaches
// a node, and Serve assembles one. It has all that the lake command needs.
//
// It is not part of Lake's Go API, which package lake offers over it.
package wiring
