//go:build !linux

package fs

// The engine fails here before it asks about any entry.
func (*dirCopy) writeThrough(string, bool) bool { return false }
