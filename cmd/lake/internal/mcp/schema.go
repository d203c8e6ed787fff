package mcp

import (
	"reflect"
	"slices"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/lake-terminal/lake/transport/api"
)

// inputSchema gives each argument a single type, since some models' APIs refuse a
// list such as ["null", "array"].
func inputSchema[T any]() (*jsonschema.Schema, error) {
	schema, err := jsonschema.For[T](nil)
	if err != nil {
		return nil, err
	}
	for _, argument := range schema.Properties {
		if types := argument.Types; len(types) == 2 && types[0] == "null" {
			argument.Type, argument.Types = types[1], nil
		}
	}
	return schema, nil
}

func outputSchema[T any]() (*jsonschema.Schema, error) {
	// An event's exit code is there only when the struct that embeds it is.
	data, err := jsonschema.For[api.EventData](nil)
	if err != nil {
		return nil, err
	}
	data.Required = slices.DeleteFunc(data.Required, func(name string) bool { return name == "exit_code" })
	return jsonschema.For[T](&jsonschema.ForOptions{
		TypeSchemas: map[reflect.Type]*jsonschema.Schema{reflect.TypeFor[api.EventData](): data},
	})
}
