package proctree

import "os"

// askToExit is a kill, since Windows has no gentler signal for any process.
var askToExit = []os.Signal{os.Kill}

func signallable(int) bool { return false }
