//go:build !holecopy_static

package holecopy

// #cgo pkg-config: holecopy
import "C"
