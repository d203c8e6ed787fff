package lake_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/lake-terminal/lake/hub/lake"
	"github.com/lake-terminal/lake/transport/api"
)

func ExampleConnect() {
	ctx := context.Background()
	node, err := lake.Connect(ctx, lake.Options{})
	if err != nil {
		log.Fatal(err)
	}
	session, err := node.Create(ctx, api.CreateRequest{Name: "build", Ensure: true, Env: os.Environ()})
	if err != nil {
		log.Fatal(err)
	}
	result, err := node.Exec(ctx, api.ExecRequest{Session: session.ID, Command: api.CommandLine{Text: "uname"}}, api.ExecIO{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(result.Output)
}
