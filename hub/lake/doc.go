// Package lake is Lake's Go API. Connect reaches this user's node, starting it if
// need be, and gives an api.Service.
//
// It is also the only place where Lake's parts are wired together: Serve
// assembles a node.
package lake
