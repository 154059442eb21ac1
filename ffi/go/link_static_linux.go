//go:build holecopy_static

package holecopy

// pkg-config's -lholecopy finds the shared library if both are installed. So the archive is named
// first, which leaves the shared one unneeded.

// #cgo LDFLAGS: -l:libholecopy.a -Wl,--as-needed
// #cgo pkg-config: --static holecopy
import "C"
