// Command lake keeps terminals alive, records their commands, and serves both
// locally and over SSH. Run "lake --help" for the manual.
package main

import (
	"os"

	"github.com/lake-terminal/lake/cmd/lake/internal/cli"
)

func main() { os.Exit(cli.Main(os.Args[1:])) }
