//go:build !linux

package holder

func unmapUnused() {}
