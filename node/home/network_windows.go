package home

import "strings"

func onNetwork(dir string) bool { return strings.HasPrefix(dir, `\\`) }
