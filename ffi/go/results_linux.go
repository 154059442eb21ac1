package holecopy

// #include <holecopy.h>
import "C"

import "syscall"

func available() error {
	return nil
}

func version() string {
	return C.GoString(C.holecopy_version())
}

func goError(e *C.holecopy_error) *Error {
	return &Error{
		Kind:      ErrorKind(C.holecopy_error_kind(e)),
		Errno:     syscall.Errno(C.holecopy_error_errno(e)),
		Operation: C.GoString(C.holecopy_error_operation(e)),
		Path:      C.GoString(C.holecopy_error_path(e)),
		Entry:     C.GoString(C.holecopy_error_entry(e)),
		Xattr:     C.GoString(C.holecopy_error_xattr(e)),
		Message:   C.GoString(C.holecopy_error_go_message(e)),
	}
}

// takeError converts an error, and frees it.
func takeError(e *C.holecopy_error) *Error {
	defer C.holecopy_error_free(e)
	return goError(e)
}
