// Package api holds the types that Lake puts on the wire and the interfaces
// that a node, a client of a node and a hub all implement.
//
// It is part of Lake's Go API. Structs only gain fields, so write keyed
// literals. Interfaces gain methods: call them, and embed one to wrap it.
//
// A nil pointer means that Lake did not observe the value, and is null in JSON.
package api

// Schema is the version of the JSON documents in this package. Adding a field
// does not change it.
const Schema = 1
