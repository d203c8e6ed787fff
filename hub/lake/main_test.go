//go:build unix

package lake_test

import (
	"testing"

	"github.com/lake-terminal/lake/integration/rig"
)

func TestMain(m *testing.M) { rig.Examples(m) }
