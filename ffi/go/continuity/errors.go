package fs

import (
	"os"

	"holecopy/internal/printable"
)

// An escapedError is an error of package os about a name that must not be printed as it is.
type escapedError struct{ error }

func (e escapedError) Error() string { return printable.Text(e.error.Error()) }
func (e escapedError) Unwrap() error { return e.error }

// escaped wraps an error only if its text needs that, since os.IsNotExist and its like see through
// no wrapper.
func escaped(err error) error {
	switch err.(type) {
	case *os.PathError, *os.LinkError:
		if text := err.Error(); printable.Text(text) != text {
			return escapedError{err}
		}
	}
	return err
}
