//go:build !linux

// Command bench measures Lake beside tmux. It reads /proc, so it needs Linux.
package main

import "log"

func main() { log.Fatal("bench: the benchmarks need Linux") }
