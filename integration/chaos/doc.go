// Package chaos runs a seeded workload of people, agents, hooks and another host while it
// injects faults, and then checks Lake against its own ledger of what it asked for.
package chaos
