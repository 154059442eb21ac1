package holecopy

import "sync/atomic"

var chosenCommand atomic.Value

// UseCommand names the holecopy command that runs the jobs of a program built without cgo. By
// default, or after UseCommand(""), it is looked up in PATH. With cgo this has no effect.
func UseCommand(path string) {
	chosenCommand.Store(path)
}

// Available gives nil if calls will work, and otherwise the error that each would give. Call it at
// start-up. Without cgo it runs the command once, to see that it is there and has the right version.
func Available() error {
	return available()
}
