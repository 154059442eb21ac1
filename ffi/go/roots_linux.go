package holecopy

// #include <holecopy.h>
import "C"

import "os"

// directory fills in a root's two fields, once the call holds the directory open.
func (a *call) directory(what string, directory *os.File, fd *C.int, has *C.uint32_t) C.int {
	if directory != nil {
		a.useFile(what, directory, func(held C.int) { *fd, *has = held, 1 })
	}
	return 0
}
